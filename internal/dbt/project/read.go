package project

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/dbt/artifact"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
)

// NameOf is the name in dbt_project.yml.
func NameOf(m *artifact.Manifest) string {
	if m.Metadata.ProjectName != "" {
		return m.Metadata.ProjectName
	}
	counts := map[string]int{}
	for _, nodes := range []map[string]artifact.Node{m.Nodes, m.Sources} {
		for _, n := range nodes {
			counts[n.Package]++
		}
	}
	commonest := ""
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if sum := md5.Sum([]byte(name)); hex.EncodeToString(sum[:]) == m.Metadata.ProjectID {
			return name
		}
		if counts[name] > counts[commonest] {
			commonest = name
		}
	}
	return cmp.Or(commonest, "dbt")
}

const bytesPerNode = 2000

type reader struct {
	*Project
	*artifact.Target
	graph
	fresh  bool
	owners map[string]string
}

// Read takes the SQL for the fallback's where the adapter is none that is known.
func Read(ctx context.Context, t *artifact.Target, fallback sources.Dialect) (*Project, error) {
	dialect, _ := sources.AnyDialectOf(t.Manifest.Metadata.Adapter)
	p := &Project{Name: NameOf(t.Manifest), Dialect: cmp.Or(dialect, fallback), Nodes: map[string]*Node{}}
	r := &reader{Project: p, Target: t, graph: newGraph(t.Manifest), fresh: catalogIsFresh(t), owners: map[string]string{}}
	for _, group := range t.Manifest.Groups {
		r.owners[group.Name] = group.Owner.String()
	}
	for _, id := range slices.Sorted(maps.Keys(r.resources)) {
		raw := r.resources[id]
		kind := kindOf(raw)
		if kind == "" {
			continue
		}
		n := r.node(id, kind, raw)
		if err := cmp.Or(r.refusal(), n.validate()); err != nil {
			return nil, err
		}
		p.Nodes[id] = n
	}
	r.addUnitTests()
	return p, budget.Of(ctx).Hold(bytesPerNode * len(p.Nodes))
}

func catalogIsFresh(t *artifact.Target) bool {
	if t.Catalog == nil {
		return false
	}
	manifest, catalog := t.Manifest.Metadata, t.Catalog.Metadata
	parsedAt, _ := time.Parse(time.RFC3339, manifest.GeneratedAt)
	readAt, _ := time.Parse(time.RFC3339, catalog.GeneratedAt)
	return manifest.InvocationID != "" && manifest.InvocationID == catalog.InvocationID || readAt.After(parsedAt)
}

// kindOf is empty for what is no node.
func kindOf(raw *artifact.Node) Kind {
	switch kind := Kind(strings.ReplaceAll(raw.ResourceType, "_", " ")); {
	case raw.Config.Enabled != nil && !*raw.Config.Enabled, raw.Config.Materialized == "ephemeral":
		return ""
	case kind == Model && raw.File == "" && raw.CompiledCode == "":
		return Foreign
	case kind.Built(), kind.Probes(), kind == Source, kind == Exposure:
		return kind
	}
	return ""
}

var tableKinds = map[string]sources.TableKind{
	"view": sources.KindView, "materialized_view": sources.KindMaterializedView, "dynamic_table": sources.KindMaterializedView,
	"table": sources.KindTable, "incremental": sources.KindTable, "snapshot": sources.KindTable, "seed": sources.KindTable,
}

func (r *reader) node(id string, kind Kind, raw *artifact.Node) *Node {
	n := &Node{ID: id, Kind: kind, Name: raw.Name, Parents: r.parentsOf(id), Python: raw.Language == "python"}
	if raw.Package == r.Name {
		n.File = strings.ReplaceAll(raw.File, `\`, "/")
	}
	if !n.Python && (kind == Model || kind == Snapshot || kind == Test) {
		n.SQL, n.Branches = raw.CompiledCode, raw.Branches
	}
	switch kind {
	case Test:
		if n.SQL == "" && raw.ColumnName != "" && slices.Contains(n.Parents, raw.AttachedNode) {
			n.Parents, n.Needs = []string{raw.AttachedNode}, []string{raw.ColumnName}
		}
	case SemanticModel:
		n.SQL = r.queryOf(n, raw)
	case Exposure:
		n.Documentation = r.documentation(raw)
		n.Declared = &Declaration{Type: raw.Type, Label: raw.Label, URL: webAddress(raw.URL), OwnerEmail: raw.Owner.Email.String()}
	default:
		// The id tells a model's versions apart, and has a source's name.
		if parts := strings.SplitN(id, ".", 3); len(parts) == 3 {
			n.Name = parts[2]
		}
		n.Table, n.Documentation = r.tableOf(raw), r.documentation(raw)
		n.Catalog = r.catalogOf(n)
		n.FreshCatalog = r.fresh && n.Catalog != nil
		if kind.Built() {
			n.Digest = r.digestOf(id)
			r.configure(n, raw)
		}
	}
	return n
}

func (n *Node) validate() error {
	longest := max(len(n.ID), len(n.Name))
	for _, part := range n.Table {
		longest = max(longest, len(part.Text))
	}
	for _, field := range n.Catalog {
		longest = max(longest, len(field.Name))
	}
	switch {
	case longest > sources.MaxNameBytes:
		return fault.New(fault.LimitExceeded, "%.120q has a name of more than %d bytes", n.ID, sources.MaxNameBytes)
	case n.Name == "" || n.Table != nil && n.Table.Last() == "":
		return fault.New(fault.BadUserInput, "manifest.json is not as dbt writes it: %.120q has no name", n.ID)
	}
	return nil
}

// tableOf takes from the relation's name only how it is quoted, which the project's settings decide.
func (r *reader) tableOf(raw *artifact.Node) (name Name) {
	written, rule := sources.SplitName(raw.RelationName), r.Dialect.Traits().Tables
	texts := []string{raw.Database, raw.Schema, cmp.Or(raw.Identifier, raw.Alias, raw.Name)}
	// An adapter without databases leaves that out of the relation, and may repeat the schema in its place.
	if len(written) == 2 && raw.Database == raw.Schema {
		texts[0] = ""
	}
	for i, text := range texts {
		part := sources.Identifier{Text: text}
		if own := sources.SplitName(text); len(own) == 1 {
			part = own[0] // Some projects put the quotes into the name.
		}
		if at := len(written) - len(texts) + i; raw.RelationName != "" && at >= 0 {
			part.Quoted = part.Quoted || written[at].Quoted
			if !part.Quoted && rule == sources.FoldLower {
				part.Text = rule.Fold(part.Text)
			}
		}
		part.Quoted = part.Quoted && rule == sources.FoldUpper && rule.Fold(part.Text) != part.Text
		if part.Text != "" || i == len(texts)-1 {
			name = append(name, part)
		}
	}
	return name
}

// catalogOf passes over an entry that is of the table which the node had before.
func (r *reader) catalogOf(n *Node) (fields []sources.Field) {
	if r.Catalog == nil {
		return nil
	}
	table, found := r.Catalog.Nodes[n.ID]
	if !found {
		table = r.Catalog.Sources[n.ID]
	}
	// A source may stand for the shards of a table: events_*.
	name, _, _ := strings.Cut(strings.ToLower(n.Table.Last()), "*")
	if listed := strings.ToLower(table.Metadata.Name); listed != "" && listed != name && (len(name) == len(n.Table.Last()) || !strings.HasPrefix(listed, name)) {
		return nil
	}
	type named struct {
		name string
		artifact.TableColumn
	}
	columns := make([]named, 0, len(table.Columns))
	for name, column := range table.Columns {
		columns = append(columns, named{name, column})
	}
	slices.SortFunc(columns, func(a, b named) int { return cmp.Or(cmp.Compare(a.Index, b.Index), strings.Compare(a.name, b.name)) })
	fields = slices.Grow(fields, len(columns))
	for _, column := range columns {
		fields = append(fields, sources.Field{Name: column.name, Type: column.Type})
	}
	return fields
}

// configure notes what dbt's materializations do beyond running the SQL.
func (r *reader) configure(n *Node, raw *artifact.Node) {
	config := &raw.Config
	n.TableKind = tableKinds[config.Materialized]
	n.Placement = artifact.DigestOf(strings.ToLower(config.Database.String()), strings.ToLower(config.Schema.String()))
	if written := raw.Unrendered; written.Database+written.Schema != "" {
		n.Written = artifact.DigestOf(string(written.Database), string(written.Schema))
	}
	if config.Contract.Enforced {
		n.Contract = slices.Sorted(maps.Keys(raw.Columns))
	}
	n.Needs, n.Hooks = n.Contract, slices.Concat(config.PreHook, config.PostHook)
	// A folder's settings also reach its views, which ignore them.
	if n.TableKind != sources.KindView {
		n.Needs = slices.Concat(n.Needs, config.Indexes, config.PartitionBy, config.ClusterBy, config.LiquidClusteredBy, config.Sort, config.Dist, config.Properties)
	}
	switch rebuilt := config.FullRefresh != nil && *config.FullRefresh; {
	case n.Kind == Seed:
		n.Frozen = !rebuilt
	case n.Kind == Snapshot:
		n.Key = config.UniqueKey
		n.Keeps, n.Needs = true, slices.Concat(n.Needs, config.UniqueKey, config.UpdatedAt, config.CheckCols)
		added := []string{"dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"}
		if config.HardDeletes == "new_record" {
			added = append(added, "dbt_is_deleted")
		}
		for _, name := range added {
			n.Added = append(n.Added, r.Dialect.Traits().Fields.Fold(cmp.Or(config.MetaColumns[name], name)))
		}
	case config.Materialized == "incremental" && !rebuilt:
		n.Incremental, n.Key, n.Needs = true, config.UniqueKey, slices.Concat(n.Needs, config.UniqueKey, config.MergeUpdateColumns)
		n.Keeps, n.Frozen = config.OnSchemaChange == "append_new_columns", config.OnSchemaChange == "fail"
		n.Rigid = !n.Keeps && config.OnSchemaChange != "sync_all_columns"
	}
}

func (r *reader) documentation(raw *artifact.Node) asset.Documentation {
	said := asset.Documentation{
		Text: strings.TrimSpace(raw.Description),
		Owner: cmp.Or(raw.Owner.String(), raw.Config.Meta.Owner.String(), raw.Meta.Owner.String(), raw.SourceMeta.Owner.String(),
			r.owners[cmp.Or(raw.Group, raw.Config.Group)]),
		Tags: distinct(raw.Tags, raw.Config.Tags),
	}
	said.Fields = slices.Grow(said.Fields, len(raw.Columns))
	for _, name := range slices.Sorted(maps.Keys(raw.Columns)) {
		column := raw.Columns[name]
		said.Fields = append(said.Fields, asset.FieldDocumentation{
			Name: strings.Trim(name, "\"`"), Text: strings.TrimSpace(column.Description), Tags: distinct(column.Tags, column.Config.Tags),
		})
	}
	return said
}

func distinct(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// queryOf selects all that a semantic model takes from its table.
func (r *reader) queryOf(n *Node, raw *artifact.Node) string {
	var items []string
	for _, element := range slices.Concat(raw.Entities, raw.Dimensions, raw.Measures) {
		items = append(items, "("+cmp.Or(element.Expr.String(), element.Name)+"\n)")
	}
	if len(items) == 0 || len(n.Parents) != 1 || r.resources[n.Parents[0]] == nil {
		return ""
	}
	return "select " + strings.Join(items, ", ") + " from " + r.resources[n.Parents[0]].RelationName
}

// webAddress is empty for what a browser should not open, and has no password.
func webAddress(text string) string {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return ""
	}
	address.User = nil
	return address.String()
}
