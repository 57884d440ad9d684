package postgres

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

func (l *lowerer) writing(table *ast.RangeVar, from []*ast.Node, returning *ast.ReturningClause, with *ast.WithClause) *model.Query {
	target := l.aliased(model.Source{Table: l.table(table), Target: true}, table.Alias)
	q := &model.Query{From: append([]model.Source{target}, l.sources(from)...), Items: l.items(returning.GetExprs())}
	if returning != nil {
		// RETURNING also knows the target as "old" and "new", or by the names that it gives them.
		versions := map[string]bool{"old": !l.inTrigger, "new": !l.inTrigger}
		for _, option := range returning.Options {
			versions[option.GetReturningOption().GetValue()] = true
		}
		for _, source := range q.From {
			delete(versions, cmp.Or(source.Alias, source.Table.Last()))
		}
		requalify := func(name model.Name, length int) {
			if len(name) == length && versions[name[0]] {
				name[0] = cmp.Or(target.Alias, target.Table.Last())
			}
		}
		for _, item := range q.Items {
			requalify(item.Of, 1)
			for i, term := range item.Expr {
				requalify(term.Column, 2)
				requalify(term.Row, 1)
				if len(term.Column) == 1 && versions[term.Column[0]] {
					item.Expr[i].Row = model.Name{cmp.Or(target.Alias, target.Table.Last())}
				}
			}
		}
	}
	return l.with(with, q)
}

func (l *lowerer) column(node *ast.Node) string { return node.GetResTarget().GetName() }

func (l *lowerer) insert(s *ast.InsertStmt) *model.Query {
	q := l.writing(s.Relation, nil, s.ReturningClause, s.WithClause)
	write := model.Write{Columns: model.Map(s.Cols, l.column), Overrides: overrides(s.Override)}
	if s.SelectStmt != nil {
		write.Rows = l.query(s.SelectStmt)
	}
	rows := model.Map(s.SelectStmt.GetSelectStmt().GetValuesLists(), func(row *ast.Node) []*ast.Node { return row.GetList().GetItems() })
	write.Defaults, write.Nulls = model.Places(rows, isDefault), model.Places(rows, isNull)
	conflict := s.OnConflictClause
	if conflict != nil {
		write.Proposed = "excluded"
		for _, key := range conflict.Infer.GetIndexElems() {
			if name := key.GetIndexElem().GetName(); name != "" {
				q.Shape, write.Key = append(q.Shape, model.Term{Column: model.Name{name}}), append(write.Key, name)
			}
		}
		if write.Constraint = conflict.Infer.GetConname(); len(write.Key) < len(conflict.Infer.GetIndexElems()) {
			write.Key = nil // An index on expressions is not looked for.
		}
		write.Partial = conflict.Infer.GetWhereClause() != nil
		q.Shape = append(q.Shape, l.expr(conflict.Infer, conflict.WhereClause)...)
	}
	q.Writes = append([]model.Write{write}, l.assignments(conflict.GetTargetList())...)
	return q
}

func isDefault(value *ast.Node) bool { return value.GetSetToDefault() != nil }

func isNull(value *ast.Node) bool { return value.GetAConst().GetIsnull() }

func overrides(kind ast.OverridingKind) bool {
	return kind == ast.OverridingKind_OVERRIDING_SYSTEM_VALUE || kind == ast.OverridingKind_OVERRIDING_USER_VALUE
}

func (l *lowerer) assignments(targets []*ast.Node) []model.Write {
	var writes []model.Write
	for _, node := range targets {
		target := node.GetResTarget()
		switch several := target.GetVal().GetMultiAssignRef(); {
		case several == nil:
			writes = append(writes, model.Assign(model.Name{l.column(node)}, append(l.value(target.Val), l.expr(target.Indirection).Indirect()...)))
			last := &writes[len(writes)-1]
			last.Overrides = isDefault(target.Val)
			if isNull(target.Val) && len(target.Indirection) == 0 {
				last.Nulls = []int{0}
			}
		case several.Colno > 1:
			last := &writes[len(writes)-1]
			last.Columns = append(last.Columns, l.column(node))
		case several.Source.GetSubLink() != nil:
			writes = append(writes, model.Write{Action: model.Update, Columns: []string{l.column(node)}, Rows: l.query(several.Source.GetSubLink().Subselect)})
		default:
			l.unsupported = l.unsupported || several.Source.GetRowExpr() == nil
			values := several.Source.GetRowExpr().GetArgs()
			writes = append(writes, model.Write{Action: model.Update, Columns: []string{l.column(node)}, Rows: l.row(values), Overrides: slices.ContainsFunc(values, isDefault)})
		}
	}
	return writes
}

func (l *lowerer) row(values []*ast.Node) *model.Query {
	return &model.Query{Items: model.Map(values, l.item)}
}

func (l *lowerer) update(s *ast.UpdateStmt) *model.Query {
	q := l.writing(s.Relation, s.FromClause, s.ReturningClause, s.WithClause)
	q.Shape, q.Writes = l.expr(s.WhereClause), l.assignments(s.TargetList)
	return q
}

func (l *lowerer) delete(s *ast.DeleteStmt) *model.Query {
	q := l.writing(s.Relation, s.UsingClause, s.ReturningClause, s.WithClause)
	q.Shape, q.Writes = l.expr(s.WhereClause), []model.Write{{Action: model.Delete}}
	return q
}

func (l *lowerer) merge(s *ast.MergeStmt) *model.Query {
	q := l.writing(s.Relation, []*ast.Node{s.SourceRelation}, s.ReturningClause, s.WithClause)
	q.Shape = l.expr(s.JoinCondition)
	for _, node := range s.MergeWhenClauses {
		switch when := node.GetMergeWhenClause(); when.CommandType {
		case ast.CmdType_CMD_INSERT:
			rows := l.row(when.Values)
			rows.Shape = l.expr(when.Condition)
			q.Writes = append(q.Writes, model.Write{
				Columns: model.Map(when.TargetList, l.column), Rows: rows, Overrides: overrides(when.Override) || slices.ContainsFunc(when.Values, isDefault),
			})
		case ast.CmdType_CMD_UPDATE:
			q.Shape, q.Writes = append(q.Shape, l.expr(when.Condition)...), append(q.Writes, l.assignments(when.TargetList)...)
		default:
			q.Shape, q.Writes = append(q.Shape, l.expr(when.Condition)...), append(q.Writes, model.Write{Action: model.Delete})
		}
	}
	return q
}
