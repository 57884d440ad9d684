package lineage

import (
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage/declared"
	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/sources"
)

// ResolveSQL reads a script against recorded tables, and against the fields that feeds declare for
// skeletons. It leaves only the tables, all uncertain, of a script that costs more than its record may.
func (c *Compiler) ResolveSQL(script *sqlflow.Script, scope SQLScope) sqlflow.Analysis {
	tables := &scriptTables{Compiler: c, scope: scope, respell: script.Respeller()}
	analysis := script.ResolveWithin(tables, c.AffordSQL)
	if len(tables.declared) > 0 {
		tables.keepDeclared(&analysis)
	}
	return analysis
}

// MayHave is false where a table is known to have no such column.
func (c *Compiler) MayHave(n *Node, column string) bool {
	if n.Kind != asset.Table {
		return true
	}
	if n.Recorded {
		return n.Structure().Field(column) != nil
	}
	c.columnsOf(n)
	_, possible := n.declared.Column(column)
	return possible
}

// columnsOf is nil where no field is declared. The record is compiled again when the answer changes.
func (c *Compiler) columnsOf(skeleton *Node) *sources.Table {
	c.use(skeleton, asset.DatasetID{})
	skeleton.users[len(skeleton.users)-1].readsColumns = true
	return skeleton.declared.Columns(skeleton.Folded.Name)
}

// scriptTables is the catalog of one script.
type scriptTables struct {
	*Compiler
	scope   SQLScope
	respell func(*sources.Table) *sources.Table
	// given has the table that stands for each skeleton, and declared what that was made from.
	given    map[*Node]*sources.Table
	declared map[*sources.Table]*declared.Table
}

func (s *scriptTables) Table(name []sources.Identifier) *sources.Table {
	n := s.scope(name)
	switch {
	case n == nil:
		return nil
	case n.Recorded:
		return n.Structure()
	case s.given[n] != nil || s.columnsOf(n) == nil:
		return s.given[n]
	case s.given == nil:
		s.given, s.declared = map[*Node]*sources.Table{}, map[*sources.Table]*declared.Table{}
	}
	table := s.respell(s.columnsOf(n))
	s.given[n], s.declared[table] = table, n.declared
	return table
}

// keepDeclared takes out the columns that a skeleton is known to lack. Either the SQL was misread or
// the schema is behind, so such a table may be read in any field.
func (s *scriptTables) keepDeclared(analysis *sqlflow.Analysis) {
	column := func(of *sqlflow.TableRef, name string) (string, bool) {
		if of == nil || s.declared[of.Table] == nil {
			return name, true
		}
		return s.declared[of.Table].Column(name)
	}
	var doubted []*sqlflow.TableRef
	kept := analysis.Flows[:0]
	for _, flow := range analysis.Flows {
		var fromExists, toExists bool
		flow.FromField, fromExists = column(flow.From, flow.FromField)
		flow.ToField, toExists = column(flow.To, flow.ToField)
		if !toExists {
			flow.ToField, flow.Direct = "", false
		}
		if fromExists {
			kept = append(kept, flow)
		} else if !slices.Contains(doubted, flow.From) {
			doubted = append(doubted, flow.From)
		}
	}
	analysis.Flows = kept
	for i, read := range analysis.Reads {
		analysis.Reads[i].Certain = read.Certain && !slices.Contains(doubted, read.TableRef)
	}
}
