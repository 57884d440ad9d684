package lineage_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/walk"
	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/sources"
)

func biAssets() []bi.Asset {
	database := bi.Database{Dialect: sources.PostgreSQL, Host: "db.internal", Database: "shop"}
	ref := func(kind asset.Kind, id string) bi.Ref { return bi.Ref{Kind: kind, ID: id} }
	newAsset := func(kind asset.Kind, id string, reads ...bi.Read) bi.Asset {
		return bi.Asset{Ref: ref(kind, id), Name: id, Reads: reads}
	}
	using := func(kind asset.Kind, id, column string) bi.Read {
		return bi.Read{Asset: ref(kind, id), Columns: []bi.Column{{Name: column}}}
	}
	query := func(sql string, columns ...bi.Column) bi.Read {
		return bi.Read{Database: database, SQL: sqlflow.Parse(sources.PostgreSQL, sql), Columns: columns}
	}
	board := newAsset(asset.Dashboard, "board", bi.Read{Asset: ref(asset.Chart, "margins")}, bi.Read{Asset: ref(asset.Chart, "names")})
	board.URL, board.OtherURLs = "https://bi.test/dashboard/1/", []string{"https://bi.test/dashboard/sales"}
	margins := newAsset(asset.Chart, "margins", using(asset.BIDataset, "physical", "Margin"))
	margins.URL = "https://bi.test/explore/?slice_id=7"
	return []bi.Asset{
		board, margins,
		newAsset(asset.BIDataset, "physical", bi.Read{
			Database: database, Table: sources.TableID{Name: "orders"}, PassesColumns: true, Columns: []bi.Column{{Name: "cost", As: "margin", OnDemand: true}},
		}),
		newAsset(asset.Chart, "amounts", using(asset.BIDataset, "physical", "amount")),
		newAsset(asset.BIDataset, "virtual", query(`select * from users where active`, bi.Column{Name: "born", As: "age", OnDemand: true})),
		newAsset(asset.Chart, "names", using(asset.BIDataset, "virtual", "name")),
		newAsset(asset.Chart, "ages", using(asset.BIDataset, "virtual", "age")),
		newAsset(asset.Chart, "question", query(`select code as c from items`)),
		newAsset(asset.Chart, "follow-up", bi.Read{Asset: ref(asset.Chart, "question"), Uncertain: true}, using(asset.Chart, "unlisted", "x")),
	}
}

func TestADroppedColumnReachesOnlyTheChartsThatUseIt(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		tools := bi.New(bi.Options{Store: f.store, Catalog: f.Service, Lineage: f.service.Service})
		publish := func(assets []bi.Asset, want bool) {
			t.Helper()
			if changed, err := tools.Publish(f.Ctx, f.tenant.ID, "superset", assets); err != nil || changed != want {
				t.Fatalf("changed is %v, %v", changed, err)
			}
		}
		publish(biAssets(), true)
		publish(biAssets(), false)
		shop := f.shop(table("orders", "amount", "cost", "unused"), table("users", "name", "born", "active", "unused"), table("items", "code", "unused"))

		f.wantBroken(drop("orders", "amount"), "1 physical", "2 amounts")
		f.wantBroken(drop("orders", "cost"), "1 physical", "2 margins", "3 board")
		f.wantBroken(drop("users", "name"), "1 virtual", "2 names", "3 board")
		f.wantBroken(drop("users", "born"), "1 virtual", "2 ages")
		f.wantBroken(drop("users", "active"), "1 virtual", "2 ages", "2 names", "3 board")
		f.wantBroken(drop("items", "code"), "1 question", "2 follow-up")
		f.wantBroken(drop("orders", ""), "1 physical", "2 amounts", "2 margins", "3 board")
		for _, name := range []string{"orders", "users", "items"} {
			f.wantBroken(drop(name, "unused"))
		}
		same(t, titles(f.impact(drop("orders", "amount")).Affected[1].Path()), []string{"orders.amount", "physical", "amounts"})

		g := f.graph()
		same(t, edges(walk.From(g, fieldOf(f.stored(shop, "orders"), "cost"), lineage.Downstream, 5)), []string{"orders.cost → physical", "physical → margins", "margins → board"})
		board := bi.SourceDashboards(g, "superset")[0]
		same(t, titles(bi.Charts(g, board)), []string{"margins", "names"})
		same(t, titles(bi.Dashboards(g, bi.Charts(g, board)[0])), []string{"board"})
		same(t, titles(walk.Dependencies(g, board)), []string{"orders", "orders.cost", "users", "users.name", "users.active"})
		if chart := g.Resolve(asset.NewURN(asset.ChartScheme, "superset", "follow-up")).(*bi.Chart); chart.Problem == "" {
			t.Error("a chart that reads an unlisted question has no problem")
		}
		for address, want := range map[string]string{
			"https://bi.test/dashboard/1": "board", "http://BI.test/dashboard/1-sales?tab=2#top": "board", "https://bi.test/dashboard/sales/": "board",
			"https://bi.test/explore/?form_data_key=x&slice_id=7": "margins", "https://bi.test/explore/?slice_id=70": "",
			"https://bi.test/dashboard/12": "", "https://bi.test/dashboard/sales-old": "", "https://other.test/dashboard/1/": "", "": "",
		} {
			if got := bi.AssetAtURL(g, address); (got == nil) != (want == "") || got != nil && got.Title() != want {
				t.Errorf("%s is %v, want %q", address, got, want)
			}
		}

		publish(biAssets()[1:], true)
		f.wantBroken(drop("orders", "cost"), "1 physical", "2 margins")
		must(t, tools.Withdraw(f.Ctx, f.tenant.ID, "superset"))
		same(t, titles(f.graph().Assets()), nil)
	})
}

func TestAChartReadsTheWarehouseTableThatAJobWrites(t *testing.T) {
	base := onSQLite(t)
	tools := bi.New(bi.Options{Store: base.store, Catalog: base.Service, Lineage: base.service.Service})
	for i, test := range []struct {
		written object
		in      bi.Database
		sql     string
		isGap   bool
	}{
		{snowflake("DW.HR.PAY"), bi.Database{Scheme: "snowflake", Host: "org-acct", Database: "dw", Schema: "HR"}, "select dateadd(day, 1, paid), doc:note from pay", false},
		{snowflake("DW.HR.PAY"), bi.Database{Scheme: "snowflake", Host: "warehouse.invalid"}, "select paid from hr.pay", true},
		{dataset("bigquery", "my-proj.hr.pay"), bi.Database{Scheme: "bigquery-cloud-sdk", Host: "warehouse.invalid", Database: "my-proj"}, "select date_trunc(paid, day) from `hr.pay`", false},
		{dataset("redshift://c.eu-west-1:5439", "dw.public.pay"), bi.Database{Scheme: "redshift", Host: "c.x1.eu-west-1.redshift.amazonaws.com", Database: "dw"}, "select paid from pay", false},
		{dataset("unitycatalog://ws", "main.hr.pay"), bi.Database{Scheme: "databricks", Host: "ws", Port: 443, Database: "main", Schema: "hr"}, "select paid from pay", false},
	} {
		f := base.forTenant(fmt.Sprint("warehouse-", i))
		f.send(completed("load", 1).writes(test.written.schema("paid", "doc", "note", "day")))
		chart := bi.Asset{Ref: bi.Ref{Kind: asset.Chart, ID: "1"}, Name: "chart", Reads: []bi.Read{{Database: test.in, SQL: sqlflow.Parse(test.in.Grammar(), test.sql)}}}
		_, err := tools.Publish(f.Ctx, f.tenant.ID, "tool", []bi.Asset{chart})
		must(t, err)
		for column, used := range map[string]bool{"paid": true, "note": false, "day": false} {
			found := f.impact(f.dropOf(test.written, column))
			if listed := slices.Contains(broken(found), "1 chart"); listed != (used && !test.isGap) {
				t.Errorf("%s: dropping %s lists %q", test.sql, column, broken(found))
			}
			if used && test.isGap {
				wantGaps(t, found, "may miss chart")
			}
		}
	}
}
