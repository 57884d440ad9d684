package lineage_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/events"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/internal/lineage/walk"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
)

// writeFirstFormat leaves the rows of testdata/format-1.sql, with an alert and a full batch of mapped tasks.
func writeFirstFormat(t *testing.T, db *sql.DB, dialect goose.Dialect) {
	provider, err := goose.NewProvider(dialect, db, os.DirFS("../store/migrations"))
	must(t, err)
	_, err = provider.UpTo(t.Context(), 5)
	must(t, err)
	rows, err := os.ReadFile("testdata/format-1.sql")
	must(t, err)
	var claims []string
	for i := 256; i > 0; i-- {
		claims = append(claims, fmt.Sprintf(`{"rank":{"tier":3,"at":%d,"run":"r%d"},"tables":[{"namespace":"s3://lake","name":"part%d"}]}`, i, i, i))
	}
	_, err = db.Exec(string(rows) + `
		insert into lineage_records select id, 'sfull', null, 1, 1798000000000000, '{"job":{"namespace":"etl","name":"mapped"},
			"top":{"tier":3,"at":256,"run":"r256"},"batch":"children of p","claims":[` + strings.Join(claims, ",") + `]}' from tenants;
		insert into alert_ledgers select id, 1, '[{"Kind":"STALE_LINEAGE","Subject":"etl/fetch/export.csv?sig=S3CRET1"}]' from tenants;
		insert into webhooks (id, tenant_id, name, sealed) select 'w', id, 'w', '' from tenants;
		insert into webhook_deliveries select id, 'w', 1, 0, 'm', 0, '{"kind":"STALE_LINEAGE","message":"job \"etl/fetch/export.csv?sig=S3CRET1\" is stale"}' from tenants`)
	must(t, err)
}

func wantUpgraded(t *testing.T, s *store.Store, db *sql.DB) {
	for _, table := range strings.Fields("lineage_records lineage_runs alert_ledgers webhook_deliveries annotations audit_log") {
		column := map[string]string{"annotations": "urn", "audit_log": "subject"}[table]
		if column == "" {
			column = "body"
		}
		var all, leaking int
		must(t, db.QueryRow(`select count(*), count(case when `+column+` like '%S3CRET%' then 1 end) from `+table).Scan(&all, &leaking))
		if all == 0 || leaking > 0 {
			t.Errorf("%s: %d of %d rows hold the signature", table, leaking, all)
		}
	}
	f := withoutTenant(t, s)
	var err error
	f.tenant, err = f.Tenant(f.Ctx, "acme")
	must(t, err)

	// Each signature had made a dataset or a job of its own. They are one now, and the newest run decides.
	g := f.graph()
	same(t, titles(g.Jobs("")), []string{"export", "fetch/export.csv", "frozen", "mapped"})
	export := g.Dataset("https://h", "/export.csv?X-Amz-Signature=another")
	same(t, titles(export.FieldAssets()), []string{"/export.csv.column2"})
	same(t, edges(walk.From(g, g.Dataset("s3://lake", "copy"), lineage.Upstream, 5)), []string{"/export.csv → copy", "source2 → /export.csv"})
	if note := f.CurrentView(f.tenant).Annotation(export, g); note == nil || !strings.Contains(note.Description, "Note 1.") || !strings.Contains(note.Description, "Note 2.") {
		t.Errorf("the note is %+v", note)
	}
	if runs, err := f.service.Runs(f.Ctx, f.tenant.ID, job("fetch/export.csv"), "", 10); err != nil || len(runs) != 2 {
		t.Errorf("the renamed job has %d runs, %v", len(runs), err)
	}

	f.send(completed("frozen", 1).reads(file("new")).writes(file("thawed")))
	f.wantInto("thawed", "new → thawed")

	f.shop(table("orders", "id"))
	if got := len(g.Inputs(job("mapped"))); got != 256 {
		t.Errorf("%d of the mapped tasks are left", got)
	}
	wantGaps(t, f.impact(drop("orders", "")), `only 256 of the mapped tasks of job "etl/mapped"`)
	f.send(completed("mapped", 1).reads(file("whole")))
	same(t, titles(f.graph().Inputs(job("mapped"))), []string{"whole"})
	wantGaps(t, f.impact(drop("orders", "")))

	for _, j := range f.graph().Jobs("") {
		must(t, f.service.DeleteJob(f.Ctx, f.tenant.ID, j.URN()))
	}
	same(t, titles(f.graph().Assets()), []string{"/export.csv", "copy"})
	f.wait(100 * lineage.DefaultRetention)
	must(t, f.service.Prune(f.Ctx))
	if got := f.usage(); got != (journal.Usage{}) {
		t.Errorf("with nothing left, the count is %+v", got)
	}
}

func TestTheFirstFormatLosesItsCredentialsOnSQLite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer db.Close()
	writeFirstFormat(t, db, goose.DialectSQLite3)
	// What has expired is still in the file's free pages.
	_, err = db.Exec(`create table expired as select '` + strings.Repeat("S3CRET", 5000) + `'; drop table expired`)
	must(t, err)

	s, err := store.OpenSQLite(t.Context(), path, storetest.Quiet)
	must(t, err)
	t.Cleanup(s.Close)
	for _, name := range []string{path, path + "-wal"} {
		content, err := os.ReadFile(name)
		if err != nil || bytes.Contains(content, []byte("S3CRET")) {
			t.Errorf("%s holds the signature, or %v", filepath.Base(name), err)
		}
	}
	wantUpgraded(t, s, db)
}

func TestTheFirstFormatLosesItsCredentialsOnPostgres(t *testing.T) {
	url := testserver.Postgres(t).NewDatabase(t).URL()
	db, err := sql.Open("pgx", url)
	must(t, err)
	defer db.Close()
	writeFirstFormat(t, db, goose.DialectPostgres)

	// A start that ended before its last step does it all again.
	var s *store.Store
	for range 2 {
		s, err = store.OpenPostgres(t.Context(), url, storetest.Quiet)
		must(t, err)
		t.Cleanup(s.Close)
		_, err = db.Exec(`insert into lineage_upgrades select id from tenants`)
		must(t, err)
	}
	wantUpgraded(t, s, db)
}

func TestDatedOutputsOfTheFirstFormatBecomeOne(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("orders"), table("users"))
	var records []journal.Record
	for day, input := range []string{"users", "orders"} {
		rank := fmt.Sprintf(`{"tier":3,"at":%d,"run":"r%d"}`, day+1, day)
		records = append(records, journal.Record{ID: fmt.Sprint("s", day), ReceivedAt: f.now(), Body: fmt.Appendf(nil,
			`{"job":{"namespace":"etl","name":"export"},"output":{"namespace":"s3://lake","name":"events/day=%d"},"top":%s,"batch":"r%d",
			"claims":[{"rank":%s,"tables":[{"namespace":%q,"name":"shop.public.%s"}]}]}`, day, rank, day, rank, shopNamespace, input)})
	}
	_, err := events.UpgradeRecords(f.Ctx, f.store, f.tenant.ID, records)
	must(t, err)
	f.wantBroken(drop("orders", ""), "1 export", "2 events")
	f.wantBroken(drop("users", ""))
}

func TestASwollenSchemaOfTheFirstFormatIsLeftOut(t *testing.T) {
	f := onSQLite(t)
	swollen := journal.Record{ID: "dswollen", ReceivedAt: f.now(), Body: []byte(
		`{"dataset":{"namespace":"s3://lake","name":"deep"},"schema":{"at":2,"value":[{"name":"` + strings.Repeat("a", 17<<20) + `"}]}}`)}
	_, err := events.UpgradeRecords(f.Ctx, f.store, f.tenant.ID, []journal.Record{swollen})
	must(t, err)
	same(t, titles(f.graph().Assets()), []string{"deep"})
	f.send(object{"eventTime": at(1), "dataset": file("deep").schema("a")})
	same(t, titles(f.graph().Dataset("s3://lake", "deep").FieldAssets()), []string{"deep.a"})
}
