package resolve

import (
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

var systemNamespaces = lex.NewSet(`information_schema performance_schema mysql sys system master msdb tempdb`)

// isSystems reports a name that is likely to be the engine's own.
func isSystems(name model.Name) bool {
	first := strings.ToLower(name[max(0, len(name)-2)])
	return systemNamespaces[first] || strings.HasPrefix(first, "pg_") || strings.HasPrefix(first, "sqlite_")
}

func (r *resolver) noTable(name model.Name, t *table) {
	parts := model.Name(model.Map(t.Ref.Name, func(part sources.Identifier) string { return part.Text }))
	id := sources.TableID{Namespace: parts.Qualifier().Last(), Name: parts.Last()}
	f := use.Fault{Kind: use.MissingTable, Message: "there is no table " + name.String(), Ref: sources.Ref{Table: id}}
	if r.made[r.Fold(name.Last())] {
		return
	}
	r.Absent(name, f)
	mayBeTransition := len(name) == 1 && r.routine != nil && r.routine.ForTriggers && r.firing == nil
	if !isSystems(name) && !mayBeTransition {
		r.Fault(f)
	}
}

func (r *resolver) noColumn(rel *relation, name string) {
	if !r.Active() {
		return
	}
	if r.Dialect.Family == syntax.PLSQL && len(r.Overloads(model.Name{name})) > 0 { // A function needs no parentheses.
		r.call(&model.Invocation{Name: model.Name{name}, Count: model.AnyCount}, nil, false)
		return
	}
	f := use.Fault{Kind: use.MissingField, Message: "there is no column " + name, Ref: sources.Ref{Field: name}, Certain: true}
	if len(rel.Whole) == 1 && rel.Whole[0].Ref.Table != nil {
		f.Message, f.Ref.Table = rel.Whole[0].Ref.String()+" has no column "+name, rel.Whole[0].Ref.Table.TableID
	}
	r.Fault(f)
}

func (r *resolver) noRange(name string) {
	message := "no table in FROM is called " + name
	r.GeneralProblem(message)
	// It may be a package, or a variable of a part that was not read.
	r.Fault(use.Fault{Kind: use.MissingTable, Message: message, Word: name, Certain: r.Dialect.WholeRows && !r.Unfollowed})
}

func (r *resolver) checkUnique(name string, matches int) {
	if matches > 1 {
		r.Fault(use.Fault{Kind: use.Ambiguous, Message: "more than one column is called " + name, Ref: sources.Ref{Field: name}, Certain: true})
	}
}

// checkDistinct is for a subquery or a CTE in FROM, which MySQL refuses if two of its columns have one name.
func (r *resolver) checkDistinct(alias string, columns []column) {
	if r.Dialect.Family != syntax.MySQL || !r.Active() || !r.Spend(columnWork*len(columns)) {
		return
	}
	seen, distinct := map[string]bool{}, true
	for _, c := range columns {
		if name := r.Fold(c.Name); name != "" && !c.Open && !c.Hidden {
			distinct, seen[name] = distinct && !seen[name], true
		}
	}
	r.Expect(distinct, use.Fault{Kind: use.Unmet, Message: "its subquery " + alias + " has two columns of one name", Certain: true})
}

// rivals are the columns of a proposed row that a bare name in the update after it may mean too.
func (r *resolver) rivals(insert model.Write, target *table, inserted *relation) []column {
	switch {
	case r.Dialect.Family == syntax.Postgres:
		return r.ColumnsOf(target).Columns
	case r.Dialect.Family == syntax.MySQL && insert.Proposed != "values":
		return inserted.Columns
	}
	return nil
}

func (r *resolver) checkUnrivalled(update model.Write, rivals []column) {
	if len(rivals) == 0 || update.Rows == nil || !r.Active() {
		return
	}
	for _, item := range update.Rows.Items {
		for _, term := range item.Expr {
			if len(term.Column) != 1 || !r.Has(rivals, term.Column[0]) {
				continue
			}
			if v, _ := r.variable(term.Column); v == nil {
				r.checkUnique(term.Column[0], 2)
			}
		}
	}
}
