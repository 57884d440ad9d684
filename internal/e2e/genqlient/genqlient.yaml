schema: ../../../schema.graphqls
operations: [operations.graphql]
generated: generated.go
package: main
optional: pointer
bindings:
  Time: { type: time.Time }
  Duration: { type: string }
  MappedFields: { type: "map[string]map[string][]string" }
