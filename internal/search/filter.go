package search

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
)

// Filter picks the assets that meet all of its parts. A zero part picks any.
type Filter struct {
	Kinds []asset.Kind
	// Connection picks its tables, fields and code, skeletons included.
	Connection string
	// Owner is compared with [catalog.View.Owner], in any letter case.
	Owner string
	// Tags must all be among [catalog.View.Tags], in any letter case.
	Tags []string
	// Skeleton, when true, picks skeletons and their fields, and when false all else.
	Skeleton *bool
}

// docsOf is the range of the item's docs that the kinds, the connection and Skeleton leave.
func (f *Filter) docsOf(it *item) (from, to int) {
	table, _ := it.asset.(*catalog.Table)
	if f.Skeleton != nil && *f.Skeleton != (table != nil && table.Skeleton()) {
		return 0, 0
	}
	if f.Connection != "" {
		if connection, _ := scopesOf(it.asset); connection != f.Connection {
			return 0, 0
		}
	}
	// There are thousands, and they are named after their tables.
	if it.asset.AssetKind() == asset.Statement && !slices.Contains(f.Kinds, asset.Statement) {
		return 0, 0
	}
	from, to = it.doc, it.end
	if len(f.Kinds) > 0 && !slices.Contains(f.Kinds, it.asset.AssetKind()) {
		from++
	}
	if len(f.Kinds) > 0 && !slices.Contains(f.Kinds, asset.Field) {
		to = it.doc + 1
	}
	return from, to
}

// skips reports whether it is plain that nothing in the part can pass.
func (f *Filter) skips(p *part) bool {
	if len(f.Tags) > 0 && len(p.notes.entries) == 0 {
		return true
	}
	return p.snapshot != nil && (f.Connection != "" && f.Connection != p.snapshot.Connection.Name || f.Skeleton != nil && *f.Skeleton ||
		len(f.Kinds) > 0 && !slices.ContainsFunc(f.Kinds, inSnapshots))
}

func inSnapshots(kind asset.Kind) bool {
	return kind == asset.Table || kind == asset.Field || kind == asset.Routine || kind == asset.Trigger || kind == asset.Policy
}

// allowed tells for each doc whether it has the owner and the tags. It is nil where neither is asked for.
func (f *Filter) allowed(p *part) []bool {
	owned := f.owned(p)
	if len(f.Tags) == 0 {
		return owned
	}
	allowed := make([]bool, len(p.nameOf))
	for _, note := range p.notes.entries {
		allowed[note.doc] = (owned == nil || owned[note.doc]) && !slices.ContainsFunc(f.Tags, func(wanted string) bool {
			return !slices.ContainsFunc(note.tags, func(tag string) bool { return sameLabel(tag, wanted) })
		})
	}
	return allowed
}

func (f *Filter) owned(p *part) []bool {
	if f.Owner == "" {
		return nil
	}
	owned := make([]bool, len(p.nameOf))
	// A table's note comes before its fields', which thus override it.
	for _, note := range p.notes.entries {
		if note.owner != "" {
			same := sameLabel(note.owner, f.Owner)
			for doc := note.doc; doc < note.end; doc++ {
				owned[doc] = same
			}
		}
	}
	return owned
}

func sameLabel(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}
