schema: [schema.graphqls]
exec: { filename: graph/generated.go, package: graph }
model: { filename: graph/models.go, package: graph }
omit_complexity: true
omit_root_models: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true
skip_validation: true

directives:
  requires: { skip_runtime: true } # resolvers/executor.go reads it

# Types bind to the domain's own structs. They are listed, since autobind would take a Go type named
# Field for introspection's __Field. A zero string or number in a nullable field is shown as null.
models:
  Duration: { model: github.com/schemagate/schemagate/graph.Duration }
  MappedFields: { model: github.com/schemagate/schemagate/graph.MappedFields }
  Role: { model: github.com/schemagate/schemagate/internal/auth.Role }
  Engine: { model: github.com/schemagate/schemagate/sources.Dialect }
  TlsMode: { model: github.com/schemagate/schemagate/sources.TLSMode }
  CachePolicy: { model: github.com/schemagate/schemagate/sources.CachePolicy }
  Declarer: { model: github.com/schemagate/schemagate/internal/catalog/declared.Declarer }
  FailureReason: { model: github.com/schemagate/schemagate/sources.FailureReason }
  SnapshotOrigin: { model: github.com/schemagate/schemagate/sources.Origin }
  TableKind: { model: github.com/schemagate/schemagate/sources.TableKind }
  RoutineKind: { model: github.com/schemagate/schemagate/sources/object.RoutineKind }
  ConstraintKind: { model: github.com/schemagate/schemagate/sources/object.ConstraintKind }
  DataTypeKind: { model: github.com/schemagate/schemagate/sources/object.TypeKind }
  Index: { model: github.com/schemagate/schemagate/internal/catalog/detail.Index }
  Constraint: { model: github.com/schemagate/schemagate/internal/catalog/detail.Constraint }
  DataType: { model: github.com/schemagate/schemagate/internal/catalog/detail.DataType }
  Namespace: { model: github.com/schemagate/schemagate/internal/catalog/detail.Namespace }
  IssueCode: { model: github.com/schemagate/schemagate/sources.IssueCode }
  ChangeKind: { model: github.com/schemagate/schemagate/sources.ChangeKind }
  AlertKind: { model: github.com/schemagate/schemagate/internal/alert.Kind }
  AssetKind: { model: github.com/schemagate/schemagate/internal/asset.Kind }
  PullStatus: { model: github.com/schemagate/schemagate/internal/pull.Status }
  Direction: { model: github.com/schemagate/schemagate/internal/lineage.Direction }
  FlowKind: { model: github.com/schemagate/schemagate/internal/lineage.FlowKind }
  Evidence: { model: github.com/schemagate/schemagate/internal/lineage.Evidence }
  RunState: { model: github.com/schemagate/schemagate/internal/lineage/events.RunState }
  ProposedChangeKind: { model: github.com/schemagate/schemagate/internal/lineage/impact.ChangeKind }
  Reason: { model: github.com/schemagate/schemagate/internal/dbcode.Reason }
  BiTool: { model: github.com/schemagate/schemagate/internal/bi.Tool }
  BiQueryPurpose: { model: github.com/schemagate/schemagate/internal/bi.Purpose }
  Viewer: { model: github.com/schemagate/schemagate/internal/auth.Principal }
  ApiKey: { model: github.com/schemagate/schemagate/internal/auth.Key }
  NewApiKey: { model: github.com/schemagate/schemagate/internal/auth.NewKey }
  AuditEntry: { model: github.com/schemagate/schemagate/internal/auth.AuditEntry }
  ConnectionSettings: { model: github.com/schemagate/schemagate/sources.Config }
  BiSourceSettings: { model: github.com/schemagate/schemagate/internal/bi.Settings }
  TenantPatch: { model: github.com/schemagate/schemagate/internal/catalog.TenantSettings }
  ConnectionTest: { model: github.com/schemagate/schemagate/internal/catalog.ConnectionTest }
  Warning: { model: github.com/schemagate/schemagate/sources.Warning }
  MappingIssue: { model: github.com/schemagate/schemagate/graph.MappingIssue }
  InvalidMapping: { model: github.com/schemagate/schemagate/graph.InvalidMapping }
  LimitExceeded: { model: github.com/schemagate/schemagate/graph.LimitExceeded }
  DataSourceNotFound: { model: github.com/schemagate/schemagate/graph.DataSourceNotFound }
  DataSourceDown: { model: github.com/schemagate/schemagate/graph.DataSourceDown }
  TableNotFound: { model: github.com/schemagate/schemagate/graph.TableNotFound }
  FieldNotFound: { model: github.com/schemagate/schemagate/graph.FieldNotFound }
  PullPlanInput: { model: github.com/schemagate/schemagate/internal/schedule.Plan }
  PullPlan: { model: github.com/schemagate/schemagate/graph.PullPlan }
  PullRun: { model: github.com/schemagate/schemagate/internal/pull.Run }
  PullTrouble: { model: github.com/schemagate/schemagate/internal/pull.Trouble }
  Account: { model: github.com/schemagate/schemagate/internal/pull.Account }
  SchemaVersion: { model: github.com/schemagate/schemagate/internal/catalog.Version }
  Annotation: { model: github.com/schemagate/schemagate/internal/catalog/notes.Annotation }
  Label: { model: github.com/schemagate/schemagate/internal/catalog/label.Label }
  LabelKind: { model: github.com/schemagate/schemagate/internal/catalog/label.Kind }
  LabelOrigin: { model: github.com/schemagate/schemagate/internal/catalog/label.Origin }
  AnnotationInput: { model: github.com/schemagate/schemagate/internal/catalog/notes.Edit }
  Alert: { model: github.com/schemagate/schemagate/internal/alert.Alert }
  Asset: { model: github.com/schemagate/schemagate/internal/asset.Asset }
  Lineage: { model: github.com/schemagate/schemagate/internal/lineage/walk.Lineage }
  LineageEdge: { model: github.com/schemagate/schemagate/internal/lineage/walk.Edge }
  Run: { model: github.com/schemagate/schemagate/internal/lineage/events.Run }
  Reconciliation: { model: github.com/schemagate/schemagate/internal/lineage/producers.Reconciliation }
  ProposedChangeInput: { model: github.com/schemagate/schemagate/internal/lineage/impact.Change }
  Affected: { model: github.com/schemagate/schemagate/internal/lineage/impact.Affected }
  SqlAnalysis: { model: github.com/schemagate/schemagate/internal/lineage.SQLAnalysis }
  SqlCheck: { model: github.com/schemagate/schemagate/internal/sqlcheck.Result }
  SqlIssue: { model: github.com/schemagate/schemagate/internal/sqlcheck.Issue }
  SqlIssueKind: { model: github.com/schemagate/schemagate/internal/sqlflow/use.FaultKind }
  JoinPath: { model: github.com/schemagate/schemagate/internal/joinpath.Path }
  Join: { model: github.com/schemagate/schemagate/internal/joinpath.Join }
  SqlFlow: { model: github.com/schemagate/schemagate/internal/lineage.SQLFlow }
  MigrationFile: { model: github.com/schemagate/schemagate/internal/check/script.File }
  FindingKind: { model: github.com/schemagate/schemagate/internal/gate.FindingKind }
  Finding: { model: github.com/schemagate/schemagate/internal/check.Finding }
  Gap: { model: github.com/schemagate/schemagate/internal/check.Gap }
  MigrationChangeKind: { model: github.com/schemagate/schemagate/internal/gate.ChangeKind }
  MigrationChange: { model: github.com/schemagate/schemagate/internal/check.Change }
  Comparison: { model: github.com/schemagate/schemagate/internal/check.Comparison }
  StructureComparison: { model: github.com/schemagate/schemagate/internal/check.Diff }
  MigrationCheck:
    model: github.com/schemagate/schemagate/internal/check.Report
    fields:
      gaps: { fieldName: OpenGaps }
      gapDetails: { fieldName: Gaps }
      notes: { resolver: true }
  Difference:
    model: github.com/schemagate/schemagate/sources.Change
    fields:
      object: { fieldName: ObjectLabel }
  ID:
    model: [github.com/99designs/gqlgen/graphql.ID, github.com/schemagate/schemagate/graph.URN]
  Tenant:
    model: github.com/schemagate/schemagate/internal/catalog/declared.Tenant
    fields:
      revision: { fieldName: EditRevision }
  EngineInfo:
    model: github.com/schemagate/schemagate/sources.Traits
    fields:
      engine: { fieldName: Dialect }
      defaultPort: { fieldName: Port }
  Connection:
    model: github.com/schemagate/schemagate/internal/catalog.Connection
    fields:
      revision: { fieldName: EditRevision }
      passwordRevision: { fieldName: SecretRevision }
      settings: { resolver: true }
      engine: { fieldName: Dialect }
      tls: { fieldName: EffectiveTLS }
      port: { resolver: true }
      stale: { resolver: true }
      pull: { resolver: true }
  Snapshot:
    model: github.com/schemagate/schemagate/internal/catalog.Snapshot
    fields:
      table: { resolver: true }
      tables: { resolver: true }
      digest: { fieldName: TablesDigest }
      objectsRead: { fieldName: HasObjects }
      warnings: { resolver: true }
  SchemaChange:
    model: github.com/schemagate/schemagate/internal/catalog.Change
    fields:
      object: { fieldName: ObjectLabel }
  Table:
    model: github.com/schemagate/schemagate/internal/catalog.Table
    fields:
      name: { fieldName: Title }
      fields: { fieldName: FieldAssets }
      foreignKeys: { fieldName: References }
      field: { resolver: true }
      partitions: { resolver: true }
  Field:
    model: github.com/schemagate/schemagate/internal/catalog.Field
    fields:
      nullable: { fieldName: KnownNullable }
  ForeignKey:
    model: github.com/schemagate/schemagate/internal/catalog.ForeignKey
    fields:
      referencedTable: { fieldName: TargetLabel }
      referencedFields: { fieldName: TargetFields }
      target: { resolver: true }
      partition: { fieldName: PartitionLabel }
  Routine:
    model: github.com/schemagate/schemagate/internal/catalog.Routine
    fields:
      name: { fieldName: Title }
      routineKind: { fieldName: Kind }
  Trigger:
    model: github.com/schemagate/schemagate/internal/catalog.Trigger
    fields:
      partition: { fieldName: PartitionLabel }
      routine: { fieldName: Runs }
  Policy:
    model: github.com/schemagate/schemagate/internal/catalog.Policy
    fields:
      partition: { fieldName: PartitionLabel }
      check: { fieldName: CheckText }
  Mapping:
    model: github.com/schemagate/schemagate/internal/catalog.Mapping
    fields:
      revision: { fieldName: EditRevision }
      owner: { resolver: true }
  Impact:
    model: github.com/schemagate/schemagate/internal/lineage/impact.Impact
    fields:
      affected: { resolver: true }
  Statement:
    model: github.com/schemagate/schemagate/internal/querylog.Statement
    fields:
      calls: { resolver: true }
  Job:
    model: github.com/schemagate/schemagate/internal/lineage.Job
    fields:
      owner: { resolver: true }
  BiSource:
    model: github.com/schemagate/schemagate/internal/bi.Source
    fields:
      revision: { fieldName: EditRevision }
      settings: { resolver: true }
      pull: { resolver: true }
  Dashboard:
    model: github.com/schemagate/schemagate/internal/bi.Dashboard
    fields:
      problem: { resolver: true }
      owner: { resolver: true }
  Chart:
    model: github.com/schemagate/schemagate/internal/bi.Chart
    fields:
      problem: { resolver: true }
      owner: { resolver: true }
  BiQuery:
    model: github.com/schemagate/schemagate/internal/bi.Query
    fields:
      problem: { resolver: true }
      owner: { resolver: true }
  BiDataset:
    model: github.com/schemagate/schemagate/internal/bi.Dataset
    fields:
      problem: { resolver: true }
      owner: { resolver: true }
  DbtProject: { model: github.com/schemagate/schemagate/internal/dbt.Import }
  Exposure:
    model: github.com/schemagate/schemagate/internal/dbt.Exposure
    fields:
      owner: { resolver: true }
      exposureType: { fieldName: Type }
      documentation: { fieldName: Description }
