package resolvers_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/resolvers"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// selectable lists, by type, the fields to select and their own types. A few are beyond export, so
// that it also meets gqlgen halfway down.
var selectable = map[string]map[string]string{
	"Table": {
		"urn": "", "name": "", "namespace": "", "kind": "", "skeleton": "", "dropped": "", "sampled": "", "comment": "", "documentation": "", "owner": "", "tags": "", "labels": "Label", "primaryKey": "",
		"annotation": "Annotation", "fields": "Field", "foreignKeys": "ForeignKey", "referencedBy": "Table",
		"indexes": "Index", "constraints": "Constraint", "triggers": "Trigger", "policies": "Policy",
		"rowSecurity": "", "partitionKey": "", "estimatedRows": "", "objectsRead": "",
	},
	"Field": {
		"urn": "", "name": "", "type": "", "nullable": "", "dropped": "", "comment": "", "documentation": "", "owner": "", "tags": "", "labels": "Label", "annotation": "Annotation", "table": "Table",
		"default": "", "identity": "", "generated": "", "dataType": "DataType",
	},
	"Index":      {"name": "", "partition": "", "keys": "", "unique": "", "method": "", "predicate": "", "valid": ""},
	"Constraint": {"name": "", "partition": "", "kind": "", "fields": "", "expression": "", "enabled": ""},
	"DataType":   {"name": "", "namespace": "", "kind": "", "labels": "", "baseType": "", "attributes": "", "comment": ""},
	"Routine":    {"urn": "", "name": "", "namespace": "", "signature": "", "returns": "", "routineKind": "", "language": "", "comment": "", "dropped": "", "owner": "", "tags": "", "labels": "Label"},
	"Trigger": {
		"urn": "", "name": "", "table": "Table", "partition": "", "timing": "", "events": "", "forEachRow": "", "condition": "", "enabled": "", "routine": "Routine", "dropped": "", "owner": "", "tags": "", "labels": "Label",
	},
	"Policy": {
		"urn": "", "name": "", "table": "Table", "partition": "", "command": "", "restrictive": "", "roles": "", "expression": "", "check": "", "enabled": "", "dropped": "", "owner": "", "tags": "", "labels": "Label",
	},
	"ForeignKey": {"fields": "", "referencedTable": "", "referencedFields": "", "target": "Table", "name": "", "onDelete": "", "onUpdate": "", "partition": ""},
	"Label":      {"kind": "", "value": "", "origin": "", "pattern": "", "inherited": ""},
	"Annotation": {"description": "", "owner": "", "tags": "", "updatedAt": "", "updatedBy": "", "revision": ""},
}

func randomSelection(random *rand.Rand, typeName string, depth int) string {
	names := slices.Sorted(maps.Keys(selectable[typeName]))
	parts := []string{[]string{"__typename", "t: __typename", "__typename @skip(if: true)"}[random.IntN(3)]}
	for range random.IntN(7) {
		name := names[random.IntN(len(names))]
		part := []string{name, name, name + "2: " + name, name + " @include(if: $no)", name + " @skip(if: $no)"}[random.IntN(5)]
		if inner := selectable[typeName][name]; inner != "" {
			if depth == 0 {
				continue
			}
			part += randomSelection(random, inner, depth-1)
		}
		switch wrap := random.IntN(8); {
		case wrap == 0:
			part = "... on " + typeName + " { " + part + " }"
		case wrap == 1 && (typeName == "Table" || typeName == "Field"):
			part = "... on Asset { urn ... on Job { job: name } ... on " + typeName + " { " + part + " } }"
		}
		parts = append(parts, part)
	}
	return " { " + strings.Join(parts, " ") + " }"
}

func TestExportGivesTheSameBytesAsGqlgen(t *testing.T) {
	local, admin := gatewaytest.StartDemo(t)
	random := rand.New(rand.NewPCG(7, 7))
	texts := []string{"", "plain", `"quoted" \ back`, "tab\tline\nfeed\r\x00\x1f\x7f", "订单 é 😀 \u2028", "<b>&", "a.b:c%", "\xff"}
	pick := func() string { return texts[random.IntN(len(texts))] }
	tables := make([]sources.Table, 12)
	for i := range tables {
		tables[i] = sources.Table{TableID: sources.TableID{Namespace: pick(), Name: fmt.Sprint(i, pick())}, Kind: sources.KindView, Comment: pick(), Sampled: i%2 == 0}
		for j := range i % 4 {
			tables[i].Fields = append(tables[i].Fields, sources.Field{Name: fmt.Sprint(j, pick()), Type: pick(), Comment: pick(), Nullable: j%2 == 0})
			tables[i].PrimaryKey = append(tables[i].PrimaryKey, pick())
			tables[i].ForeignKeys = append(tables[i].ForeignKeys, sources.ForeignKey{Fields: []string{pick()}, Target: tables[j].TableID})
		}
	}
	routine := object.Routines.Object(object.Routine{Namespace: "s", Name: `f"`, Kind: object.Function, Arguments: []string{"a", "b"}, Returns: "r", Language: "l", Comment: "c"})
	dataType := object.DataTypes.Object(object.DataType{Name: "d", Kind: object.Enum, Labels: texts, BaseType: "b", Attributes: []object.Attribute{{Name: "a"}}, Comment: "c"})
	for i := range tables {
		own, flag := object.Own{Name: "o", Partition: sources.TableID{Name: pick()}}, func() bool { return random.IntN(2) == 0 }
		text := func() object.Expression { return object.Expression{Text: pick()} }
		tables[i].Objects = []sources.Object{
			object.Indexes.Object(object.Index{Own: own, Keys: []object.Expression{text()}, Unique: flag(), Method: pick(), Predicate: text(), Invalid: flag()}),
			object.Constraints.Object(object.Constraint{Own: own, Kind: object.Check, Fields: []string{pick()}, Expression: text(), Disabled: flag()}),
			object.Triggers.Object(object.Trigger{Own: own, Timing: pick(), Events: []string{pick()}, ForEachRow: flag(), When: text(), Disabled: flag(), Routine: routine.ObjectID}),
			object.Policies.Object(object.Policy{Own: own, Command: pick(), Restrictive: flag(), Roles: []string{pick()}, Using: text(), Check: text(), Disabled: flag()}),
			object.Storages.Object(object.Storage{RowSecurity: flag(), PartitionKey: text(), EstimatedRows: object.Estimate(float64(i-1) * 1e6 / 3)}),
		}
		for j, key := range tables[i].ForeignKeys {
			tables[i].Objects = append(tables[i].Objects,
				object.Constraints.Object(object.Constraint{Own: object.Own{Name: fmt.Sprint("k", j)}, Kind: object.ForeignKey, Fields: key.Fields, Target: key.Target, OnDelete: pick(), OnUpdate: pick()}),
				object.Columns.Object(object.Column{Name: fmt.Sprint(j, "plain"), Default: text(), Generated: text(), Identity: flag(), DataType: dataType.ObjectID}))
		}
		tables[i].Fields = append(tables[i].Fields, sources.Field{Name: "0plain"})
	}
	recordTables(t, local, "odd", tables, routine, dataType)
	same(t, admin.Must(`{ assets(filter: {skeleton: true}) { totalCount } }`).Get("assets.totalCount").Int() > 0, true)

	tenant, err := local.Gateway.Catalog.Tenant(t.Context(), "demo")
	testserver.Must(t, err)
	ctx := graphql.StartOperationTrace(resolvers.WithTenant(auth.With(t.Context(), auth.Principal{Role: auth.Reader, TenantID: tenant.ID}), tenant))
	answer := func(e resolvers.Executor, query string) string {
		operation, invalid := e.CreateOperationContext(ctx, &graphql.RawParams{Query: query})
		if invalid != nil {
			t.Fatal(invalid, query)
		}
		reply := e.Run(ctx, operation)()
		if reply.Errors != nil {
			t.Fatal(reply.Errors, query)
		}
		var text strings.Builder
		reply.Send(&text)
		return text.String()
	}
	fast, ordinary := resolvers.NewExecutor(local.Gateway.Services), resolvers.NewExecutorWithoutExport(local.Gateway.Services)
	for range 200 {
		selection := randomSelection(random, "Table", 3)
		query := `query ($no: Boolean! = false) { tenant @skip(if: $no) {
			connections { nodes { snapshot(cachePolicy: STORED) { tables { nodes ` + selection + ` } routines { nodes ` + randomSelection(random, "Routine", 0) + ` } } } }
			jobs { nodes { ... on Job { outputs ` + selection + ` } } }
		} }`
		if got, want := answer(fast, query), answer(ordinary, query); got != want {
			t.Fatalf("%s\nexport: %.1500s\ngqlgen: %.1500s", selection, got, want)
		}
	}
}
