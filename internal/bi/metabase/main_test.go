package metabase_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/bi/bitest"
	"github.com/schemagate/schemagate/internal/bi/metabase"
	"github.com/schemagate/schemagate/internal/testserver"
)

var must = testserver.Must

// fake is a Metabase with the tables orders (1, fields from 11) and customers (2, fields from 21).
type fake struct {
	*bitest.Server
	cards []string
}

func newFake(t *testing.T) *fake {
	f := &fake{Server: bitest.NewServer(t)}
	f.Reply("/api/user/current", `{"id": 5, "is_superuser": true}`)
	f.Reply("/api/session/properties", `{"version": {"tag": "v0.57.2"}}`)
	f.Reply("/api/dashboard", `[]`)
	f.Reply("/api/card", `[]`)
	f.Reply("/api/database/1", `{"id": 1, "name": "Shop DB", "engine": "postgres", "details": {"host": "db.internal", "port": 6432, "dbname": "shop", "password": "**MetabasePass**"}}`)
	for i, names := range []string{"orders id total status customer_id placed_at", "customers id name region"} {
		names := strings.Fields(names)
		f.Reply(fmt.Sprint("/api/table/", i+1), fmt.Sprintf(`{"db_id": 1, "schema": "public", "name": %q}`, names[0]))
		for j, name := range names[1:] {
			f.Reply(fmt.Sprint("/api/field/", 10*i+j+11), fmt.Sprintf(`{"name": %q, "table_id": %d, "nfc_path": null, "fk_target_field_id": null, "dimensions": []}`, name, i+1))
		}
	}
	f.Reply("/api/field/14", `{"name": "customer_id", "table_id": 1, "fk_target_field_id": 21}`)
	f.Reply("/api/field/16", `{"name": "extra → coupon", "table_id": 1, "nfc_path": ["extra", "coupon"]}`)
	f.Reply("/api/field/17", `{"name": "payer_id", "table_id": 1, "fk_target_field_id": 21, "dimensions": [{"type": "external", "human_readable_field_id": 22}]}`)
	return f
}

// addCard numbers cards from 1. more are further members of the card's JSON.
func (f *fake) addCard(name, query string, more ...string) {
	f.cards = append(f.cards, fmt.Sprintf(`{"id": %d, "name": %q, "database_id": 1, "creator": {"common_name": "Data Team"}, "dataset_query": %s}`,
		len(f.cards)+1, name, strings.Join(append([]string{query}, more...), ", ")))
	f.Reply("/api/card", "["+strings.Join(f.cards, ",\n")+"]")
}

func legacy(clauses string) string {
	return `{"database": 1, "type": "query", "query": {` + clauses + `}}`
}

func native(sql, tags string) string {
	return fmt.Sprintf(`{"database": 1, "type": "native", "native": {"query": %q, "template-tags": {%s}}}`, sql, tags)
}

func stages(clauses ...string) string {
	return `{"lib/type": "mbql/query", "database": 1, "stages": [{` + strings.Join(clauses, "}, {") + `}]}`
}

func (f *fake) settings() bi.Settings {
	return bi.Settings{Tool: bi.Metabase, URL: f.URL, Secret: "mb_s3cret\n"}
}

func (f *fake) read(t *testing.T) *bi.Harvest {
	t.Helper()
	harvest, err := bitest.Read(t, metabase.Reader{}, f.settings())
	must(t, err)
	return harvest
}
