package bitest

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/bi/metabase"
	"github.com/schemagate/schemagate/internal/bi/superset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

// Gateway is the services from the catalog up to BI, with one tenant.
type Gateway struct {
	*storetest.Catalog
	Acme    *catalog.Tenant
	Lineage *lineage.Service
	BI      *bi.Service
}

// NewGateway reads connections through the given drivers.
func NewGateway(t testing.TB, s *store.Store, drivers ...sources.Driver) *Gateway {
	c := storetest.NewCatalog(t, s, drivers...)
	g := &Gateway{Catalog: c, Acme: c.AddTenant("acme")}
	g.Lineage = lineage.New(lineage.Options{
		Store: s, Catalog: c.Service, Vault: c.Vault, Logger: storetest.Quiet,
		Gaps: func(ctx context.Context, view *catalog.View, now time.Time) ([]string, error) {
			return g.BI.Gaps(ctx, view, now)
		},
	})
	t.Cleanup(g.Lineage.Close)
	g.BI = bi.New(bi.Options{
		Store: s, Catalog: c.Service, Vault: c.Vault, Lineage: g.Lineage, Logger: storetest.Quiet,
		Tools: map[bi.Tool]bi.Reader{bi.Superset: superset.Reader{}, bi.Metabase: metabase.Reader{}},
	})
	return g
}

// Pull runs the task of the tenant's first source.
func (g *Gateway) Pull(t testing.TB) (schedule.Result, error) {
	t.Helper()
	tasks, err := g.BI.Tasks(g.Ctx, g.Acme.ID)
	testserver.Must(t, err)
	return tasks[0].Run(g.Ctx)
}

// Graph is the tenant's lineage now.
func (g *Gateway) Graph(t testing.TB) *lineage.Graph {
	t.Helper()
	graph, err := g.Lineage.Graph(g.Ctx, g.CurrentView(g.Acme))
	testserver.Must(t, err)
	return graph
}

// WantBroken compares the names of what breaks without a table.column of the connection shop, sorted and
// with "?" where that is uncertain, and returns the gaps.
func (g *Gateway) WantBroken(t testing.TB, column, want string) (gaps string) {
	t.Helper()
	table, field, _ := strings.Cut(column, ".")
	impact, err := g.Graph(t).Impact(g.Ctx, []lineage.ProposedChange{{Connection: "shop", Table: table, Field: field}}, lineage.MaxAffected)
	testserver.Must(t, err)
	var names []string
	for _, affected := range impact.Affected {
		names = append(names, affected.Asset.Title()+mark(!affected.Certain, "?"))
	}
	slices.Sort(names)
	if got := strings.Join(names, ", "); got != want {
		t.Errorf("without %s\n got: %s\nwant: %s", column, got, want)
	}
	return strings.Join(impact.Gaps, "\n")
}
