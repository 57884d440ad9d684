package lineage

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/sources"
)

// During makes the next links those of a job's run. The job is nil where a dataset states its own lineage.
func (c *Compiler) During(job *Node, run string, at journal.Stamp) {
	c.like = Link{Job: job, Run: run, at: at}
}

// Linked returns nil unless there is such a link since the last Flush.
func (c *Compiler) Linked(from, to *Node) *Link { return c.links[[2]*Node{from, to}] }

// Links are those made since the last Flush.
func (c *Compiler) Links() iter.Seq[*Link] { return maps.Values(c.links) }

// Unlink takes back one of Links.
func (c *Compiler) Unlink(l *Link) { delete(c.links, [2]*Node{l.From, l.To}) }

// Link says that one node reads another. Asking twice gives the same link.
func (c *Compiler) Link(from, to *Node) *Link {
	l := c.links[[2]*Node{from, to}]
	if l == nil {
		l = new(c.like)
		l.unit, l.From, l.To = c.unit, from, to
		if last := len(c.spare) - 1; last >= 0 {
			l.Pairs, c.spare = c.spare[last], c.spare[:last]
		}
		c.links[[2]*Node{from, to}] = l
		c.name(from)
		c.name(to)
	}
	return l
}

// Flush puts the links made so far into the graph.
func (c *Compiler) Flush() {
	const bytesPerLink, bytesPerPair = 160, 60
	for _, l := range c.links {
		c.spare = append(c.spare, l.Pairs[:0])
		l.tidy()
		l.From.Out, l.To.In = append(l.From.Out, l), append(l.To.In, l)
		if l.Job != nil {
			l.Job.Made = append(l.Job.Made, l)
		}
		c.unit.weight += bytesPerLink + bytesPerPair*len(l.Pairs)
	}
	clear(c.links)
}

// Pair adds the use of a field, under the names that the two ends have for their fields.
func (c *Compiler) Pair(l *Link, from, to string, flags PairFlags) {
	if c.ends.of != l {
		c.ends.of, c.ends.from, c.ends.to = l, l.From.Structure(), l.To.Structure()
	}
	var fromRoom, toRoom [1]string
	fromNames, fromStale := c.appendFields(fromRoom[:0], l.From, c.ends.from, l.keyed(fromEnd, from), flags&Guessed == 0)
	toNames, toStale := c.appendFields(toRoom[:0], l.To, c.ends.to, l.keyed(toEnd, to), flags&Guessed == 0)
	for _, from := range fromNames {
		for _, to := range toNames {
			l.Pairs = append(l.Pairs, Pair{from, to, flags | fromStale | toStale})
		}
	}
}

// appendFields adds those that a name stands for, which in a document may be several. A name is stale
// only where it is certain that this table's field is meant.
func (c *Compiler) appendFields(names []string, n *Node, table *sources.Table, name string, certain bool) ([]string, PairFlags) {
	switch {
	case n.hasColumns:
		return append(names, strings.ToLower(name)), 0
	case n.Kind != asset.Table:
		return append(names, ""), 0
	case table == nil || name == "":
		return append(names, name), 0
	}
	// Only a document nests fields, and elsewhere there is no list to make.
	if field := c.field(table, name); field != nil && !n.Database.Rules.Dialect.Traits().Documents {
		return append(names, field.Name), 0
	}
	for _, field := range table.Match(name) {
		names = append(names, field.Name)
	}
	if len(names) > 0 {
		return names, 0
	}
	// A path into a JSON or composite column is a use of that column.
	if column, _, nested := strings.Cut(name, "."); nested && table.Field(column) != nil {
		return append(names, table.Field(column).Name), 0
	}
	missing := certain && table.Complete()
	if missing && c.like.Job != nil && c.like.Job.Kind == asset.Job {
		c.unit.job = c.like.Job
		c.unit.stale = append(c.unit.stale, table.Label()+"."+name)
	}
	return append(names, name), FlagIf(missing, StaleField)
}

// wideTable finds fields by their exact names, once a unit has asked for many.
type wideTable struct {
	lookups int
	fields  map[string]*sources.Field
}

// field is [sources.Table.Field], which would take quadratic time for a copy of a wide table.
func (c *Compiler) field(table *sources.Table, name string) *sources.Field {
	const few = 32
	if len(table.Fields) <= few {
		return table.Field(name)
	}
	wide := c.wide[table]
	if wide == nil {
		wide = &wideTable{}
		c.wide[table] = wide
	}
	wide.lookups++
	if wide.lookups == few {
		wide.fields = make(map[string]*sources.Field, len(table.Fields))
		for i := range slices.Backward(table.Fields) {
			wide.fields[table.Fields[i].Name] = &table.Fields[i]
		}
	}
	if field := wide.fields[name]; field != nil {
		return field
	}
	return table.Field(name)
}
