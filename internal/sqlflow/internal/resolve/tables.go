package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/finding"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
)

func (r *resolver) table(name model.Name) *table {
	if t := r.local[r.Key(name)]; t != nil {
		return t
	}
	last := name.Last()
	switch {
	case model.HasHole(last):
		return &table{Ref: &finding.TableRef{}, Imaginary: true, Contents: &relation{Columns: []column{{Open: true}}}}
	case strings.EqualFold(last, "dual") && r.Dialect.Dual:
		return &table{Ref: &finding.TableRef{}, Imaginary: true, Contents: &relation{}}
	case strings.IndexAny(last, r.Dialect.TemporarySigns) == 0:
		r.Problem("the temporary table " + last + " is filled elsewhere")
		t := &table{Ref: &finding.TableRef{Name: lookup.Identifiers(r.Dialect, name)}, Temporary: true, Contents: &relation{Columns: []column{{Open: true}}}}
		r.local[r.Key(name)] = t
		return t
	}
	for slices.ContainsFunc(name, model.HasHole) {
		name = name[1:]
	}
	t := r.TableAt(r.lookUp(name))
	if r.Dialect.PathsInQuotes && strings.HasSuffix(last, "*") && t.Ref.Table == nil {
		t.Uncertain = true
		r.Problem("cannot tell which tables " + last + " stands for")
	}
	return t
}

// dbtSuffix marks the table that dbt builds a model in, and then gives the model's name.
const dbtSuffix = "__dbt_tmp"

func (r *resolver) create(s *model.Statement, fate fate) {
	rows := r.query(s.Query, r.row)
	var columns []column
	for _, like := range s.Like {
		if copied := r.Contents(r.named(like, use.Refers), true).Columns; r.Spend(columnWork * len(copied)) {
			columns = append(columns, trace.WithoutOrigins(copied)...)
		}
	}
	if s.Query == nil || s.Appends {
		columns = append(columns, model.Map(s.Columns, func(name string) column { return column{Name: name} })...)
		columns = slices.DeleteFunc(columns, func(c column) bool { return r.Has(rows.Columns, c.Name) })
	} else {
		rows = r.renamed(rows, s.Columns)
	}
	columns = r.Distinctly(append(columns, rows.Columns...))

	if s.Temporary || fate.dropped {
		r.Target = &table{Ref: &finding.TableRef{Name: lookup.Identifiers(r.Dialect, s.Table)}, Temporary: true, Contents: &relation{Columns: columns, Shape: rows.Shape, Whole: rows.Whole}}
		r.local[r.Key(s.Table)] = r.Target
		return
	}
	name := slices.Clone(s.Table)
	if fate.name != nil {
		name = slices.Clone(fate.name)
	}
	if model, building := strings.CutSuffix(name.Last(), dbtSuffix); building && model != "" {
		name[len(name)-1] = model
	}
	delete(r.local, r.Key(name))
	t := r.table(name)
	r.local[r.Key(s.Table)], t.Created = t, true
	if s.Query != nil {
		for i := range columns {
			if t.Ref.Table != nil && !columns[i].Open {
				columns[i].Name = r.FieldName(t, r.ColumnsOf(t).Columns, columns[i].Name)
			}
		}
		r.ShowColumns(columns)
		r.Store(t, columns, rows.Shape)
	}
	t.Written, t.OtherCommands = true, true
	if s.Query != nil || t.Ref.Table == nil {
		r.Define(t, slices.Clone(columns))
	}
}

// fate is what becomes of a table that the script creates.
type fate struct {
	name    model.Name
	dropped bool
}

// fates follows each created table, by its statement, through later renames and drops.
func (r *resolver) fates(statements []model.Statement) map[*model.Statement]fate {
	fates, live := map[*model.Statement]fate{}, map[string]*model.Statement{}
	for i := range statements {
		s := &statements[i]
		if s.Kind != model.Create && s.Kind != model.Drop && s.Kind != model.Rename {
			continue
		}
		origin, created := live[r.Key(s.Table)]
		delete(live, r.Key(s.Table))
		switch {
		case s.Kind == model.Create:
			fates[s], live[r.Key(s.Table)] = fate{name: s.Table}, s
		case created && s.Kind == model.Drop:
			fates[origin] = fate{dropped: true}
		case created:
			name := RenamedTo(r.Dialect, s)
			fates[origin], live[r.Key(name)] = fate{name: name}, origin
		}
	}
	return fates
}

// RenamedTo is the whole name that a Rename gives.
func RenamedTo(dialect *sources.Traits, s *model.Statement) model.Name {
	if len(s.To) == 1 && !dialect.RenameMoves {
		return slices.Concat(s.Table.Qualifier(), s.To)
	}
	return s.To
}

// rename lets later statements find a table that the script created under its new name.
func (r *resolver) rename(s *model.Statement) {
	to := RenamedTo(r.Dialect, s)
	if t := r.local[r.Key(s.Table)]; t != nil {
		delete(r.local, r.Key(s.Table))
		r.local[r.Key(to)] = t
	} else if r.routine != nil {
		r.refer(s)
		r.local[r.Key(to)] = r.table(s.Table)
	}
}

func (r *resolver) drop(s *model.Statement) {
	if r.routine == nil {
		delete(r.local, r.Key(s.Table))
	} else if !s.Tolerant && !s.Temporary {
		// What a routine has made stays known, since another of its branches may not drop it.
		r.named(s.Table, use.Refers)
	}
}

func (r *resolver) lookUp(name model.Name) *finding.TableRef {
	parts, known := r.Table(name)
	if known == nil && r.onCallersPath(name) {
		if all := r.TablesNamed(name[0]); len(all) == 1 {
			r.Doubt(all[0].TableID)
			return r.RefTo(all[0])
		}
	}
	return &finding.TableRef{Name: parts, Table: known}
}

// onCallersPath reports whether it is the caller's search path that decides what a name means.
func (r *resolver) onCallersPath(name model.Name) bool {
	return r.routine != nil && !r.routine.OwnPath && !r.routine.HomeFirst && !r.ByID && len(name) == 1 && !r.made[r.Fold(name[0])]
}

// use follows SET search_path and USE.
func (r *resolver) use(s *model.Statement) {
	switch path := s.Path; {
	case len(s.To) == 2:
		r.Database, r.Schema = cmp.Or(s.To[0], r.Database), s.To[1]
	case r.routine == nil || r.Dialect.UseSetsDatabase:
		r.Path = path
	default:
		// Another branch may not have set it.
		r.Namespaces = slices.Concat(path[:min(len(path), lookup.MaxPath)], r.Namespaces[:min(len(r.Namespaces), lookup.MaxPath)])
	}
}
