package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/finding"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

// table is a table that the script names.
type table struct {
	ref *finding.TableRef
	// contents is built on first use. A temporary table's holds the origins of what was put in it.
	contents *relation
	// mentions are the fields named by the statements that filled a temporary table.
	mentions []origin
	fields   []string
	// commands are those that write it, and otherCommands is set where there may be more.
	commands      []string
	otherCommands bool

	read, written, uncertain bool
	created, temporary       bool
	// imaginary is set for DUAL, and for a name that a template computes.
	imaginary bool
}

func (t *table) knownCommands() []string {
	if t.otherCommands {
		return nil
	}
	return t.commands
}

func (r *resolver) table(name model.Name) *table {
	if t := r.local[r.Key(name)]; t != nil {
		return t
	}
	last := name.Last()
	switch {
	case model.HasHole(last):
		return &table{ref: &finding.TableRef{}, imaginary: true, contents: &relation{columns: []column{{open: true}}}}
	case strings.EqualFold(last, "dual") && r.Dialect.Dual:
		return &table{ref: &finding.TableRef{}, imaginary: true, contents: &relation{}}
	case strings.IndexAny(last, r.Dialect.TemporarySigns) == 0:
		r.problem("the temporary table " + last + " is filled elsewhere")
		t := &table{ref: &finding.TableRef{Name: lookup.Identifiers(r.Dialect, name)}, temporary: true, contents: &relation{columns: []column{{open: true}}}}
		r.local[r.Key(name)] = t
		return t
	}
	for slices.ContainsFunc(name, model.HasHole) {
		name = name[1:]
	}
	t := r.tableAt(r.lookUp(name))
	if r.Dialect.PathsInQuotes && strings.HasSuffix(last, "*") && t.ref.Table == nil {
		t.uncertain = true
		r.problem("cannot tell which tables " + last + " stands for")
	}
	return t
}

func (r *resolver) tableAt(ref *finding.TableRef) *table {
	var identity any = ref.Table
	if ref.Table == nil {
		identity = r.Key(model.Map(ref.Name, func(part sources.Identifier) string { return part.Text }))
	}
	t := r.identities[identity]
	if t == nil {
		t = &table{ref: ref}
		r.identities[identity], r.tables = t, append(r.tables, t)
	}
	return t
}

// contents is a table as a query's source.
func (r *resolver) contents(t *table, read bool) *relation {
	t.read = t.read || read
	r.mention(t.mentions)
	return r.columnsOf(t)
}

func (r *resolver) columnsOf(t *table) *relation {
	if t.contents != nil {
		return t.contents
	}
	var columns []column
	known := t.ref.Table
	if known != nil && r.Dialect.Family == syntax.Standard {
		columns = r.nest(known.Fields, 0)
	} else if known != nil {
		columns = model.Map(known.Fields, func(f sources.Field) column { return column{name: f.Name} })
	}
	if known != nil && r.Wanted {
		r.describe(t, columns)
	}
	if known == nil || !known.Complete() {
		columns = append(columns, column{open: true})
	}
	r.define(t, columns)
	return t.contents
}

// define makes a real table the origin of its own columns.
func (r *resolver) define(t *table, columns []column) {
	t.contents = &relation{columns: columns, whole: []*table{t}}
	origins := make([]origin, len(columns))
	for i := range columns {
		origins[i] = r.originOf(t, columns[i].name) | starred
		columns[i] = r.rootedIn(columns[i], origins[i:i+1:i+1])
	}
}

// dbtSuffix marks the table that dbt builds a model in, and then gives the model's name.
const dbtSuffix = "__dbt_tmp"

func (r *resolver) create(s *model.Statement, fate fate) {
	rows := r.query(s.Query, r.row)
	var columns []column
	for _, like := range s.Like {
		if copied := r.contents(r.named(like, use.Refers), true).columns; r.Spend(columnWork * len(copied)) {
			columns = append(columns, withoutOrigins(copied)...)
		}
	}
	if s.Query == nil || s.Appends {
		columns = append(columns, model.Map(s.Columns, func(name string) column { return column{name: name} })...)
		columns = slices.DeleteFunc(columns, func(c column) bool { return r.has(rows.columns, c.name) })
	} else {
		rows = r.renamed(rows, s.Columns)
	}
	columns = r.distinctly(append(columns, rows.columns...))

	if s.Temporary || fate.dropped {
		r.target = &table{ref: &finding.TableRef{Name: lookup.Identifiers(r.Dialect, s.Table)}, temporary: true, contents: &relation{columns: columns, shape: rows.shape, whole: rows.whole}}
		r.local[r.Key(s.Table)] = r.target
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
	r.local[r.Key(s.Table)], t.created = t, true
	if s.Query != nil {
		for i := range columns {
			if t.ref.Table != nil && !columns[i].open {
				columns[i].name = r.fieldName(t, r.columnsOf(t).columns, columns[i].name)
			}
		}
		r.showColumns(columns)
		r.store(t, columns, rows.shape)
	}
	t.written, t.otherCommands = true, true
	if s.Query != nil || t.ref.Table == nil {
		r.define(t, slices.Clone(columns))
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

func withoutOrigins(columns []column) []column {
	return model.Map(columns, func(c column) column {
		c.origins, c.members = nil, nil
		return c
	})
}

func (r *resolver) lookUp(name model.Name) *finding.TableRef {
	parts, known := r.Table(name)
	if known == nil && r.onCallersPath(name) {
		if all := r.TablesNamed(name[0]); len(all) == 1 {
			r.Doubt(all[0].TableID)
			return r.refTo(all[0])
		}
	}
	return &finding.TableRef{Name: parts, Table: known}
}

// onCallersPath reports whether it is the caller's search path that decides what a name means.
func (r *resolver) onCallersPath(name model.Name) bool {
	return r.routine != nil && !r.routine.OwnPath && !r.routine.HomeFirst && !r.ByID && len(name) == 1 && !r.made[r.Fold(name[0])]
}

func (r *resolver) refTo(known *sources.Table) *finding.TableRef {
	return &finding.TableRef{Name: lookup.Identifiers(r.Dialect, model.NewName(known.Namespace, known.Name)), Table: known}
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
