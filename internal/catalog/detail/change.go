package detail

import (
	"cmp"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/sources"
)

// ChangedAsset is the URN of what a change concerns. An index or a constraint stands for its table, and
// a type, a sequence or a schema has none.
func ChangedAsset(c *catalog.Change) asset.URN {
	ofObject := catalog.ObjectURN(c.ConnectionID, sources.Ref{Table: c.TableID, Object: c.Object})
	switch {
	case c.TableID.Name == "":
		return ofObject
	case c.Path != nil:
		return catalog.FieldURN(c.ConnectionID, c.TableID, c.Path)
	}
	return cmp.Or(ofObject, catalog.TableURN(c.ConnectionID, c.TableID))
}
