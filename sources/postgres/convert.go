package postgres

import (
	"cmp"
	"slices"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/internal/flat"
)

var kinds = map[byte]sources.TableKind{
	'r': sources.KindTable, 'p': sources.KindTable, 'v': sources.KindView, 'm': sources.KindMaterializedView, 'f': sources.KindForeignTable,
}

// relation is a row of relations.sql.
type relation struct {
	id sources.TableID
	// root is the top of the relation's tree of partitions, or else oid.
	oid, root int64
	kind      byte
	columns   int32
}

type relations []relation

func (list *relations) add(r row) {
	if !r.null(1) { // Null for a partition that was dropped a moment ago.
		*list = append(*list, relation{oid: r.oid(0), root: r.oid(1), id: r.tableID(2), kind: r[4][0], columns: r.int16(5)})
	}
}

func (list relations) partitionRoots() []int64 {
	var roots []int64
	for _, r := range list {
		if r.kind == 'p' || r.root != r.oid {
			roots = append(roots, r.root)
		}
	}
	return roots
}

// catalog assembles the rows of a read. A wide catalog has hundreds of thousands of columns, so
// the path of one column allocates nothing.
type catalog struct {
	flat.Tables[int64]
	names flat.Interner
	// widths sizes each table's fields at once.
	widths map[int64]int32
	// current is the table of the latest column, since columns arrive table by table.
	current        *sources.Table
	foreignKeyOIDs []int64

	// Formatting a type is the server's dearest work for a column, so each distinct one is named
	// once, afterwards. columnTypes has the place in these lists of every column's, in order of arrival.
	typeOIDs      []int64
	typeModifiers []int32
	typeNames     []string
	typePlaces    map[uint64]int32
	columnTypes   []int32
	arrivals      []*sources.Table
}

// newCatalog puts partitions under their root. One whose root is hidden stands as a table.
func newCatalog(found relations) *catalog {
	slices.SortFunc(found, func(a, b relation) int { return cmp.Compare(a.oid, b.oid) })
	found = slices.Compact(found)
	c := &catalog{
		names: flat.Interner{}, widths: make(map[int64]int32, len(found)),
		typeOIDs: []int64{}, typeModifiers: []int32{}, typePlaces: map[uint64]int32{},
	}
	c.Grow(len(found))
	add := func(r relation) {
		c.Add(r.oid, sources.Table{TableID: r.id, Kind: kinds[r.kind], NativeID: r.oid})
		c.widths[r.oid] = r.columns
	}
	for _, r := range found {
		if r.root == r.oid {
			add(r)
		}
	}
	for _, r := range found {
		if root := c.At(r.root); root == nil {
			add(r)
		} else if r.root != r.oid {
			root.Partitions = append(root.Partitions, r.id)
		}
	}
	return c
}

func (c *catalog) oids() []int64 {
	oids := make([]int64, len(c.List()))
	for i := range oids {
		oids[i] = c.List()[i].NativeID
	}
	return oids
}

func (c *catalog) addColumn(r row) {
	column, typ := r.bits(0), r.bits(1)
	if oid := int64(column >> 32); c.current == nil || c.current.NativeID != oid {
		// The width is the server's word, so it is trusted only so far.
		const widest = 64
		c.current = c.At(oid)
		c.current.Fields = make([]sources.Field, 0, min(c.widths[oid], widest))
		c.arrivals = append(c.arrivals, c.current)
	}
	c.current.Fields = append(c.current.Fields, sources.Field{NativeID: int32(column) >> 1, Name: c.names.Of(r[2]), Nullable: column&1 == 0})

	place, known := c.typePlaces[typ]
	if !known {
		place = int32(len(c.typeOIDs))
		c.typePlaces[typ], c.typeOIDs, c.typeModifiers = place, append(c.typeOIDs, int64(typ>>32)), append(c.typeModifiers, int32(typ))
	}
	c.columnTypes = append(c.columnTypes, place)
}

// field is nil for a system column.
func field(table *sources.Table, number int32) *sources.Field {
	place, found := slices.BinarySearchFunc(table.Fields, number, func(f sources.Field, number int32) int { return cmp.Compare(f.NativeID, number) })
	if !found {
		return nil
	}
	return &table.Fields[place]
}

func (c *catalog) addKey(r row) {
	table := c.At(r.oid(0))
	if table == nil {
		return
	}
	if r.null(2) {
		c.foreignKeyOIDs = append(c.foreignKeyOIDs, r.oid(1))
	}
	for _, number := range r.int16s(2) {
		table.PrimaryKey = append(table.PrimaryKey, field(table, number).Name)
	}
}

func (c *catalog) addForeignKey(r row) {
	c.AddForeignKey(r.oid(0), r.text(1), field(c.At(r.oid(0)), r.int16(2)).Name, r.tableID(3), r.text(5))
}

func (c *catalog) addComment(r row) {
	table := c.At(r.oid(0))
	if table == nil {
		return
	}
	if number := r.int32(1); number == 0 {
		table.Comment = r.text(2)
	} else if column := field(table, number); column != nil {
		column.Comment = r.text(2)
	}
}

func (c *catalog) addTypeName(r row) { c.typeNames = append(c.typeNames, r.text(0)) }

func (c *catalog) finish() []sources.Table {
	types := c.columnTypes
	for _, table := range c.arrivals {
		for i := range table.Fields {
			table.Fields[i].Type = c.typeNames[types[i]]
		}
		types = types[len(table.Fields):]
	}
	return c.List()
}
