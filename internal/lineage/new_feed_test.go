package lineage_test

import (
	"context"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/internal/lineage/walk"
)

// This file is a whole feed, of notebooks that each read some fields of a table.

const (
	notebookRecord journal.Kind = 'n'
	notebookScope               = "notebooks:all"
)

type notebook struct {
	Name   string
	Reads  asset.DatasetID
	Fields []string
}

func (n *notebook) URN() asset.URN      { return asset.NewURN("notebook", n.Name) }
func (*notebook) AssetKind() asset.Kind { return "NOTEBOOK" }
func (n *notebook) Title() string       { return n.Name }
func (*notebook) ReportedOwner() string { return "" }

func compileNotebook(c *lineage.Compiler, n *notebook) {
	link := c.Link(c.Table(n.Reads), c.Asset(n))
	for _, field := range n.Fields {
		c.Pair(link, field, "", lineage.FlowsDirectly)
	}
}

var notebookFeed = lineage.Feed{
	Kinds: []lineage.Kind{{Letter: notebookRecord, Evidence: "NOTEBOOK", Compile: lineage.Decoded(compileNotebook)}},
	DatabaseGaps: func(_ *lineage.Index, db *identity.Database) []string {
		return []string{"private notebooks may read " + db.Members[0].Name}
	},
}

func (f *fixture) publishNotebooks(all ...notebook) {
	records, bodies := f.service.Journal, map[string][]byte{}
	for _, n := range all {
		bodies[notebookRecord.ID(n.Name)] = journal.Encode(n)
	}
	must(f.t, records.Write(f.Ctx, f.tenant.ID, func(ctx context.Context, revision int64) error {
		stored, err := records.LineageInScope(ctx, f.tenant.ID, notebookScope)
		must(f.t, err)
		return records.PutWithinQuota(ctx, f.tenant.ID, revision, records.Differences(notebookScope, stored, bodies))
	}))
}

func TestAFeedIsAddedFromItsOwnFile(t *testing.T) {
	f := onSQLite(t)
	f.service.Register(notebookFeed)
	f.shop(table("orders", "id", "note"), table("totals", "id"))
	f.send(completed("load", 1).writes(pg("totals").from(pg("orders"), "id>id")))
	churn := notebook{"churn", asset.DatasetID{Namespace: shopNamespace, Name: "shop.public.totals"}, []string{"id"}}
	f.publishNotebooks(churn)

	// A replica that lacks the feed neither deletes its records nor gives an all-clear.
	without := f.replica()
	must(t, without.service.Prune(f.Ctx))
	wantGaps(t, without.impact(drop("orders", "id")), "a stored record cannot be read")

	f.wantBroken(drop("orders", "id"), "1 load", "2 totals", "3 churn")
	f.wantBroken(drop("orders", "note"))
	wantGaps(t, f.impact(drop("orders", "note")), "private notebooks may read shop")
	if _, ok := f.graph().Resolve(churn.URN()).(*notebook); !ok {
		t.Errorf("the notebook is shown as %T", f.graph().Resolve(churn.URN()))
	}
	if found := walk.From(f.graph(), &churn, lineage.Upstream, 1).Edges; len(found) != 1 || found[0].Evidence != "NOTEBOOK" {
		t.Errorf("its edges are %+v", found)
	}

	f.publishNotebooks()
	f.wantBroken(drop("orders", "id"), "1 load", "2 totals")
}
