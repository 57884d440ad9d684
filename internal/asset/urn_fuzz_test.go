package asset_test

import (
	"slices"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
)

func FuzzURN(f *testing.F) {
	f.Add("public", "users")
	f.Add("", "a:b %3A+\x00\xff")
	f.Add("urn:schemagate:table:%zz", "urn:schemagate:")
	f.Fuzz(func(t *testing.T, namespace, name string) {
		_, _ = asset.URN(namespace).Split()
		urn := asset.NewURN(asset.JobScheme, namespace, name)
		if scheme, parts := urn.Split(); scheme != asset.JobScheme || !slices.Equal(parts, []string{namespace, name}) {
			t.Errorf("%q splits into %q, %q", urn, scheme, parts)
		}
	})
}
