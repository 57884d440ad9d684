package mysql

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// plainType stands for every built-in type, since users can make none.
var plainType = model.Type{Name: model.Name{"text"}}

func (p *program) declare(name lex.Token) string {
	p.variables[strings.ToLower(name.Text)] = true
	delete(p.values, strings.ToLower(name.Text))
	return name.Text
}

// cursorName sets a cursor apart, as it shadows neither a variable nor a column.
func cursorName(name string) model.Name { return model.Name{"cursor " + strings.ToLower(name)} }

// typeOf reads TYPE OF t.c and ROW TYPE OF t, and Oracle's t.c%TYPE and t%ROWTYPE.
func (p *program) typeOf(tokens lex.Tokens) model.Type {
	nameAt := func(i int) model.Name {
		name, _ := dottedName(tokens.From(i))
		return name
	}
	typ := plainType
	switch attribute := tokens.At(tokens.Find("%") + 1); {
	case tokens.Match(0, "type", "of"):
		typ = model.Type{Name: nameAt(2), Copy: model.TypeOf}
	case tokens.Match(0, "row", "type", "of"):
		typ = model.Type{Name: nameAt(3), Copy: model.RowOf}
	case attribute.Is("type"):
		typ = model.Type{Name: nameAt(0), Copy: model.TypeOf}
	case attribute.Is("rowtype"):
		typ = model.Type{Name: nameAt(0), Copy: model.RowOf}
	case tokens.At(0).Is("row"):
		typ = model.Type{}
	}
	if typ.Copy == model.RowOf && len(typ.Name) == 1 && p.cursors[strings.ToLower(typ.Name[0])] {
		typ.Name = cursorName(typ.Name[0])
	}
	return typ
}

// declaration reads one, after any DECLARE, into its block. It returns what runs apart from the
// block's own statements: a handler, or a routine of a package.
func (p *program) declaration(block *model.Statement) []model.Statement {
	switch first, second := p.rest.At(0), p.rest.At(1); {
	case first.Is("procedure", "function") && second.IsName() && (p.oracle || !second.Is("cursor")):
		p.take()
		return p.member()
	case first.Is("continue", "exit", "undo") && second.Is("handler"):
		return p.handler()
	case second.Is("condition", "exception"), p.oracle && first.Is("pragma"):
		p.toEnd()
	case first.Is("cursor"), second.Is("cursor"):
		p.rest = p.rest.From(2)
		if first.Is("cursor") {
			first = second
		}
		block.Variables = append(block.Variables, p.cursor(first.Text))
	default:
		block.Variables = append(block.Variables, p.declareVariables(p.toEnd())...)
	}
	return nil
}

func (p *program) handler() []model.Statement {
	const nothingToDrop = "1091"
	continues := p.until("for").At(0).Is("continue")
	for more := true; more; more = p.accept(",") {
		_ = p.accept("sqlstate", "value") || p.accept("sqlstate") || p.accept("not")
		if condition := p.take(); continues && (condition.Text == nothingToDrop || condition.Is("sqlexception")) {
			p.dropsIfExists = true
		}
	}
	// It may run after any statement, so no variable's text is known to it.
	outer := p.values
	p.values = values{}
	body := p.statement()
	p.values = outer
	return body
}

func (p *program) cursor(name string) model.Variable {
	p.cursors[strings.ToLower(name)] = true
	cursor := model.Variable{Name: cursorName(name)[0], Parameters: model.Map(p.enclosed().Split(","), p.parameter)}
	p.until("for", "is")
	cursor.Cursor = p.query(p.toEnd())
	return cursor
}

// declareVariables reads "a, b INT DEFAULT 0".
func (p *program) declareVariables(tokens lex.Tokens) []model.Variable {
	names := lex.Tokens{tokens.At(0)}
	for tokens = tokens.From(1); tokens.At(0).Is(","); tokens = tokens.From(2) {
		names = append(names, tokens.At(1))
	}
	end := tokens.Find("default", ":")
	value := tokens.From(end + 1)
	if value.At(0).Is("=") {
		value = value[1:]
	}
	typ, first, texts := p.typeOf(tokens[:end]), p.expr(value), p.textsOf(value)
	return model.Map(names, func(name lex.Token) model.Variable {
		variable := model.Variable{Name: p.declare(name), Type: typ, Value: slices.Clone(first)}
		if len(value) > 0 {
			p.assign(name.Text, texts)
		}
		return variable
	})
}
