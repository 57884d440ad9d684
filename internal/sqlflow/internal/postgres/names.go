package postgres

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// stringSign starts what the parser is given in the place of a string: the rest is an index into lowerer.strings.
const stringSign = "#"

// restore gives a string back its value, which is data.
func (l *lowerer) restore(text string) string {
	if i, err := strconv.Atoi(strings.TrimPrefix(text, stringSign)); err == nil && l.code != nil && strings.HasPrefix(text, stringSign) && i < len(l.strings) {
		return l.strings[i]
	}
	return text
}

// constant is the value of a string, and empty for any other node.
func (l *lowerer) constant(node *ast.Node) string {
	return l.restore(node.GetAConst().GetSval().GetSval())
}

// labels lists the strings among the nodes, or in their lists, that the catalog knows.
func (l *lowerer) labels(nodes ...*ast.Node) (labels []string) {
	for _, node := range nodes {
		if word := l.constant(node); l.code != nil && l.code.Knows(word) {
			labels = append(labels, word)
		}
		if node.GetList() != nil || node.GetAArrayExpr() != nil {
			labels = append(labels, l.labels(slices.Concat(node.GetList().GetItems(), node.GetAArrayExpr().GetElements())...)...)
		}
	}
	return labels
}

// objectName reads the name in a string, if the catalog knows its parts.
func (l *lowerer) objectName(node *ast.Node) model.Name {
	if l.code == nil {
		return nil
	}
	tokens := lex.All(l.dialect, l.constant(node))
	parts, end := tokens.Name(0)
	name := model.Map(parts, func(part lex.Token) string { return part.Spelling(l.dialect) })
	if end < len(tokens) || slices.ContainsFunc(name, func(part string) bool { return !l.code.Knows(part) }) {
		return nil
	}
	return name
}

// runsText are the functions, built in or of common extensions, that take SQL or columns' names in strings.
var runsText = lex.NewSet(`query_to_xml query_to_xml_and_xmlschema ts_stat ts_rewrite crosstab crosstab2 crosstab3 crosstab4 connectby
	dblink dblink_exec dblink_open dblink_send_query pg_background_launch`)

// invocation returns nil for a call that can only be of a built-in function.
func (l *lowerer) invocation(call *ast.FuncCall) *model.Invocation {
	name := model.Name(l.names(call.GetFuncname()))
	common := len(name) == 1 && model.IsCommon(lastName(call.Funcname)) && !runsText[name[0]]
	if len(name) == 0 || lastName(call.Funcname[:len(name)-1]) == model.BuiltIn || common && (l.code == nil || !l.code.Knows(name[0])) {
		return nil
	}
	invocation := &model.Invocation{Name: name, Count: len(call.Args), Common: common}
	if call.AggWithinGroup {
		invocation.Count += len(call.AggOrder)
	}
	if invocation.RunsText = l.code != nil && runsText[name.Last()]; invocation.RunsText && !l.noted {
		l.noted = true
		for _, text := range l.strings {
			l.code.Note(text)
		}
	}
	hinted := false
	for _, arg := range call.Args {
		if named := arg.GetNamedArgExpr(); named != nil {
			invocation.Named = append(invocation.Named, named.Name)
		} else if l.code != nil {
			hint := l.hint(arg)
			invocation.Hints, hinted = append(invocation.Hints, hint), hinted || hint.Column != nil || hint.Type != nil || hint.Labels != nil || hint.Width != 0
		}
	}
	if !hinted {
		invocation.Hints = nil
	}
	return invocation
}

func (l *lowerer) hint(arg *ast.Node) model.Term {
	switch {
	case arg.GetTypeCast() != nil:
		t := l.dataType(arg.GetTypeCast().TypeName)
		return model.Term{Type: &t}
	case arg.GetAConst().GetIval() != nil:
		return model.Term{Type: &model.Type{Name: model.Name{model.BuiltIn, "integer"}}}
	}
	return model.Term{Column: l.variableOrColumn(arg), Labels: l.labels(arg), Width: l.width(arg)}
}

// width counts the values of a ROW(…), and is 0 for any other node.
func (l *lowerer) width(node *ast.Node) int {
	values := node.GetRowExpr().GetArgs()
	if slices.ContainsFunc(values, spreads) {
		return model.AnyCount
	}
	return len(values)
}

// variableOrColumn is the name that a node is, or nil.
func (l *lowerer) variableOrColumn(node *ast.Node) model.Name {
	if parameter := node.GetParamRef(); parameter != nil && !l.blanksParameters {
		return parameterName(parameter)
	}
	if name, star := l.reference(node.GetColumnRef().GetFields()); !star {
		return name
	}
	return nil
}

func parameterName(parameter *ast.ParamRef) model.Name {
	return model.Name{"$" + strconv.Itoa(int(parameter.Number))}
}

// heads lowers what a call or a cast names, without its arguments.
func (l *lowerer) heads(node any) model.Expr {
	switch n := node.(type) {
	case *ast.FuncCall:
		if call := l.invocation(n); call != nil {
			return model.Expr{{Call: call}}
		}
		return l.namedByString(n)
	case *ast.TypeCast:
		if l.code == nil {
			return nil
		}
		t := l.dataType(n.TypeName)
		switch name := l.objectName(n.Arg); {
		case !isBuiltIn(t):
			return model.Expr{{Type: &t, Labels: l.labels(n.Arg), Width: l.width(n.Arg)}}
		case name != nil && t.Name.Last() == "regclass":
			return model.Expr{{Object: name, Indirect: true}}
		case name != nil && t.Name.Last() == "regtype":
			return model.Expr{{Type: &model.Type{Name: name}, Indirect: true}}
		}
	}
	return nil
}

var takesRelation = lex.NewSet(`nextval currval setval pg_relation_size pg_table_size pg_total_relation_size pg_get_serial_sequence`)

// namedByString finds the sequence or table that a built-in function is given the name of.
func (l *lowerer) namedByString(call *ast.FuncCall) model.Expr {
	function := lastName(call.Funcname)
	if !takesRelation[function] || len(call.Args) == 0 {
		return nil
	}
	name := l.objectName(call.Args[0])
	if columns := l.labels(call.Args[1:]...); name != nil && function == "pg_get_serial_sequence" && columns != nil {
		return model.Expr{{Query: &model.Query{From: []model.Source{{Table: name}}, Shape: model.Expr{{Column: columns}}}, Indirect: true}}
	} else if name == nil {
		return nil
	}
	return model.Expr{{Object: name, Indirect: true}}
}

// comparison is a column that is compared with labels, or nil.
func (l *lowerer) comparison(subject *ast.Node, others ...*ast.Node) model.Expr {
	if name, labels := l.variableOrColumn(subject), l.labels(others...); name != nil && labels != nil {
		return model.Expr{{Column: name, Labels: labels}}
	}
	return nil
}

var comparing = map[string]bool{"=": true, "<>": true, "<": true, ">": true, "<=": true, ">=": true, "BETWEEN": true, "NOT BETWEEN": true}

func (l *lowerer) compared(n *ast.A_Expr) model.Expr {
	if l.code == nil || !comparing[lastName(n.Name)] {
		return nil
	}
	terms := append(l.comparison(n.Lexpr, n.Rexpr), l.comparison(n.Rexpr, n.Lexpr)...)
	if left := l.width(n.Lexpr); left != 0 {
		places := l.places(n.Lexpr)
		for _, other := range append([]*ast.Node{n.Rexpr}, n.Rexpr.GetList().GetItems()...) {
			if right := l.width(other); right == model.AnyCount || right != 0 && left == model.AnyCount {
				terms = append(terms, model.Term{Query: places, Against: l.places(other), Indirect: true})
			}
		}
	}
	return terms
}

// places is a ROW(…) with only its stars. Its other values are lowered with the rest of the expression.
func (l *lowerer) places(row *ast.Node) *model.Query {
	return &model.Query{Items: model.Map(row.GetRowExpr().GetArgs(), func(value *ast.Node) model.Item {
		if spreads(value) && (value.GetColumnRef() != nil || l.variableOrColumn(value.GetAIndirection().GetArg()) != nil) {
			return l.item(value)
		}
		return model.Item{Many: spreads(value)}
	})}
}

// spreads reports whether a value ends in a star.
func spreads(value *ast.Node) bool {
	parts := slices.Concat(value.GetColumnRef().GetFields(), value.GetAIndirection().GetIndirection())
	return len(parts) > 0 && parts[len(parts)-1].GetAStar() != nil
}

// value is expr for one whose type matters, since it goes into a column or a variable.
func (l *lowerer) value(node *ast.Node) model.Expr {
	terms := l.expr(node)
	if l.code == nil {
		return terms
	}
	results := resultsOf(node)
	var outer model.Expr
	if i := slices.IndexFunc(results, func(result *ast.Node) bool { return result.GetAConst() == nil }); i >= 0 {
		outer = l.typeOf(results[i])
	}
	switch labels := l.labels(results...); {
	case labels != nil:
		terms = append(terms, model.Term{Labels: labels})
	case len(terms) == 1 && outer == nil && (len(results) > 1 || node.GetSubLink().GetSubLinkType() != ast.SubLinkType_EXPR_SUBLINK):
		terms = append(terms, model.Term{}) // A lone term would lend it its type.
	}
	if outer == nil || len(terms) == 1 {
		return terms
	}
	if len(results) > 1 {
		terms = append(outer, terms...)
	}
	terms[0].Outer = true
	return terms
}

// typeOf is the term whose type a node has, if there is one. The node's own terms start with it.
func (l *lowerer) typeOf(node *ast.Node) model.Expr {
	var terms model.Expr
	switch n := node.GetNode().(type) {
	case *ast.Node_ColumnRef, *ast.Node_ParamRef:
		terms = l.expr(node)
	case *ast.Node_AIndirection:
		terms = l.picked(n.AIndirection)
	case *ast.Node_FuncCall:
		terms = l.heads(n.FuncCall)
	case *ast.Node_TypeCast:
		terms = l.heads(n.TypeCast)
	}
	if len(terms) == 0 || terms[0].Indirect {
		return nil
	}
	return terms[:1:1]
}

// resultsOf lists the parts of an expression whose values it may have.
func resultsOf(node *ast.Node) (results []*ast.Node) {
	choices := node.GetCoalesceExpr().GetArgs()
	for _, when := range node.GetCaseExpr().GetArgs() {
		choices = append(choices, when.GetCaseWhen().GetResult())
	}
	if otherwise := node.GetCaseExpr().GetDefresult(); otherwise != nil {
		choices = append(choices, otherwise)
	}
	if choices == nil {
		return []*ast.Node{node}
	}
	for _, choice := range choices {
		results = append(results, resultsOf(choice)...)
	}
	return results
}

// picked is the term for "(value).field", "(value).*" and "value[1]", or nil where the value is no name, call or cast.
func (l *lowerer) picked(n *ast.A_Indirection) model.Expr {
	var terms model.Expr
	if name := l.variableOrColumn(n.Arg); name != nil {
		terms = model.Expr{{Column: name}}
	} else if l.code != nil && n.Arg.GetAIndirection() == nil {
		terms = l.typeOf(n.Arg)
	} else if l.code != nil && lastName(n.Arg.GetAIndirection().Indirection) == "" {
		terms = l.picked(n.Arg.GetAIndirection())
	}
	if terms == nil {
		return nil
	}
	if len(terms[0].Row) > 0 {
		terms[0].Column, terms[0].Row = terms[0].Row, nil
	}
	for _, step := range n.Indirection {
		terms[0].Field = cmp.Or(terms[0].Field, step.GetString_().GetSval())
	}
	return terms
}

// allPicked adds a term for each field that picked leaves out.
func (l *lowerer) allPicked(n *ast.A_Indirection) model.Expr {
	terms := l.picked(n)
	for _, step := range n.Indirection {
		if field := step.GetString_().GetSval(); l.code != nil && field != "" && (terms == nil || terms[0].Field != field) {
			terms = append(terms, model.Term{Field: field})
		}
	}
	return terms
}
