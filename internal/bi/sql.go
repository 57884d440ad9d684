package bi

import (
	"time"

	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/sources"
)

// Parse reads an asset's SQL, which may be a template.
func (u *Uses) Parse(dialect sources.Dialect, sql string) *sqlflow.Script {
	size := min(len(sql), sqlflow.MaxSize)
	if u.Spend(size) && u.Harvest.Keep(size*sqlflow.BytesPerText) {
		defer budget.Of(u.Harvest.ctx).Release(size * sqlflow.BytesPerText)
	} else {
		sql = ""
	}
	script := sqlflow.ParseTemplate(dialect, sql)
	if script.Clipped() {
		u.CutShort("its SQL is too long")
	}
	return script
}

// Resolve resolves a script at the pull's cost.
func (h *Harvest) Resolve(script *sqlflow.Script, catalog sqlflow.Catalog) sqlflow.Analysis {
	const workPerStep = 8
	held := 0
	if tables, isOwn := catalog.(ownTables); isOwn {
		catalog = &respelled{tables, script.Respeller(), map[*sources.Table]*sources.Table{}}
	}
	analysis := script.ResolveWithin(catalog, func(work int) bool {
		if !h.Spend(work/workPerStep) || !h.Keep(work*sqlflow.BytesPerWork) {
			return false
		}
		held += work * sqlflow.BytesPerWork
		return true
	})
	budget.Of(h.ctx).Release(held)
	return analysis
}

// Tables is a catalog of a tool's own things, with the columns of each, in no schema and in any letter case.
func Tables(columns map[string][]string) sqlflow.Catalog {
	structure := sources.Structure{Rules: sources.NameRules{Tables: sources.IgnoreCase, Fields: sources.IgnoreCase}}
	for name, fields := range columns {
		table := sources.Table{TableID: sources.TableID{Name: name}}
		for _, field := range fields {
			table.Fields = append(table.Fields, sources.Field{Name: field})
		}
		structure.Tables = append(structure.Tables, table)
	}
	return ownTables{sqlflow.InSnapshot(sources.NewSnapshot(structure, time.Time{}))}
}

type ownTables struct{ sqlflow.Catalog }

// respelled has a tool's columns as a script finds them, where its engine folds names.
type respelled struct {
	ownTables
	respell func(*sources.Table) *sources.Table
	given   map[*sources.Table]*sources.Table
}

func (r *respelled) Table(name []sources.Identifier) *sources.Table {
	table := r.ownTables.Table(name)
	if table != nil && r.given[table] == nil {
		r.given[table] = r.respell(table)
	}
	return r.given[table]
}
