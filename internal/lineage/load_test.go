package lineage_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/feeds"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/internal/lineage/walk"
)

// trickle hands records over one at a time, and fails after some if told to.
type trickle struct {
	feeds.Store
	failAfter int
}

var errOutage = errors.New("the store went away")

func (s *trickle) LineagePagesSince(ctx context.Context, tenantID string, revision int64, take func([]journal.Record) error) error {
	records, err := s.LineageSince(ctx, tenantID, revision)
	for i := 0; err == nil && i < len(records); i++ {
		if i > 0 && i == s.failAfter {
			return errOutage
		}
		err = take(records[i : i+1])
	}
	return err
}

func TestAFirstGraphIsTheSameHoweverItsRecordsArrive(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("orders", "id", "note"), table("copy", "id", "note"))
	f.graph()
	hive := dataset("hive://metastore", "sales.orders")
	// Each record lacks something that the one before it has, and a later one changes what a name means.
	for _, e := range []object{
		completed("a", 1).reads(pg("orders"), file("x")).writes(pg("copy").from(pg("orders"), "id>", "note>note")).sql("select id from orders"),
		completed("b", 1).writes(file("orders").from(pg("copy"), "note>text", "id>key")),
		completed("c", 1).reads(hive, file(`quoted "é" <name>`)),
		completed("d", 1).writes(file("report").from(hive, "text>")),
		{"eventTime": at(3), "dataset": file("orders").facet("symlinks", object{"identifiers": []object{hive.with("type", "TABLE")}})},
	} {
		f.send(e)
		f.graph()
	}
	want := f.dump()
	if !slices.Contains(broken(f.impact(drop("orders", "id"))), "5 d") {
		t.Fatal(broken(f.impact(drop("orders", "id"))))
	}

	failing := f.replicaOn(&trickle{f.store, 4})
	if _, err := failing.service.Graph(f.Ctx, f.CurrentView(f.tenant)); !errors.Is(err, errOutage) {
		t.Errorf("a graph of some records: %v", err)
	}
	for name, replica := range map[string]*fixture{"at once": f.replica(), "one by one": f.replicaOn(&trickle{Store: f.store}), "after a failure": failing} {
		if diff := cmp.Diff(want, replica.dump()); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestARecordThatCannotBeDecodedSpoilsNoOther(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("orders", "id"), table("users", "id"))
	claim := fmt.Sprintf(`"claims":[{"tables":[{"namespace":%q,"name":"shop.public.users"}],"rank":`, shopNamespace)
	must(t, f.store.Atomically(f.Ctx, func(ctx context.Context) error {
		revision, err := f.store.AdvanceLineage(ctx, f.tenant.ID)
		must(t, err)
		return f.store.PutLineage(ctx, f.tenant.ID, revision, []journal.Record{{ID: "sbroken", Body: []byte(`{"job":{"name":"broken"},` + claim)}})
	}))
	f.send(completed("load", 1).writes(file("out").from(pg("orders"), "id>id")))
	f.wantBroken(drop("orders", "id"), "1 load", "2 out")
	f.wantBroken(drop("users", "id"))
	wantGaps(t, f.impact(drop("users", "id")), "a stored record cannot be read")
}

func TestEachFieldOfAWideTableIsFound(t *testing.T) {
	f := onSQLite(t)
	columns, pairs := []string{"unused"}, []string{"Z>Z", "zz>"}
	for i := range 100 {
		columns, pairs = append(columns, fmt.Sprint("c", i)), append(pairs, fmt.Sprintf("c%d>c%d", i, i))
	}
	shop := f.shop(table("orders", append(columns, "z", "zz", "ZZ")...), table("copy", append(columns, "z")...))
	f.send(completed("load", 1).writes(pg("copy").from(pg("orders"), append(pairs, "Z>c98")...)))
	orders := f.stored(shop, "orders")
	for field, want := range map[string][]string{
		"c99": {"orders.c99 → copy.c99"}, "z": {"orders.z → copy.z", "orders.z → copy.c98"}, "zz": {"orders.zz ⇢ copy"}, "ZZ": nil, "unused": nil,
	} {
		same(t, edges(walk.From(f.graph(), fieldOf(orders, field), lineage.Downstream, 1)), want)
	}
}
