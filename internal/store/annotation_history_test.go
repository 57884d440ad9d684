package store_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog/notes"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestATenantsOldestVersionsMakeRoom(t *testing.T) {
	s := storetest.SQLite(t)
	c := storetest.NewCatalog(t, s)
	quiet, busy := c.AddTenant("quiet"), c.AddTenant("busy")
	add := func(tenantID string, revision int) {
		version := &notes.Annotation{Description: strings.Repeat("x", 10_000), Revision: revision}
		testserver.Must(t, s.AddEarlierAnnotation(c.Ctx, tenantID, "", "urn", version, 25_000))
	}
	add(quiet.ID, 1)
	for revision := 1; revision <= 6; revision++ {
		add(busy.ID, revision)
	}
	for tenantID, want := range map[string][]int{quiet.ID: {1}, busy.ID: {6, 5, 4}} {
		versions, err := s.EarlierAnnotations(c.Ctx, tenantID, []asset.URN{"urn"}, 0, 10)
		testserver.Must(t, err)
		var got []int
		for _, version := range versions {
			got = append(got, version.Revision)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
