package mysql

import (
	"maps"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// nested bounds how deep the reading goes.
func (p *program) nested(read func() []model.Statement) []model.Statement {
	if p.depth == model.MaxNesting {
		p.rest, p.malformed = nil, true
		return nil
	}
	p.depth++
	statements := read()
	p.depth--
	statements, p.unread = append(p.unread, statements...), nil
	return statements
}

// statements reads up to one of the words that end a list.
func (p *program) statements() (list []model.Statement) {
	for len(p.rest) > 0 && (!endsList.Has(p.rest[0]) || p.rest.At(1).Is(":")) {
		list = append(list, p.statement()...)
		p.expect(";")
	}
	return list
}

var endsList = lex.NewSet(`end else elseif elsif when until exception`)

// statement reads one, without its semicolon.
func (p *program) statement() []model.Statement {
	label := ""
	if p.rest.At(0).IsName() && p.rest.At(1).Is(":") && !p.rest.At(2).Is("=") {
		label, p.rest = p.rest[0].Text, p.rest[2:]
	}
	for p.accept("<", "<") {
		label = p.take().Text
		p.expect(">", ">")
	}
	return p.nested(func() []model.Statement {
		switch {
		case p.rest.At(0).Is("begin"), p.accept("declare"):
			return p.block(label)
		case p.accept("if"):
			return p.branch(nil, "if")
		case p.accept("case"):
			return p.branch(p.expr(p.until("when")), "case")
		case p.rest.At(0).Is("loop", "while", "repeat", "for"):
			return p.loop()
		}
		return p.simple(p.toEnd())
	})
}

// block starts at BEGIN, or at the declarations that come before it.
func (p *program) block(label string) []model.Statement {
	defer func(outer bool) { p.dropsIfExists = outer }(p.dropsIfExists)
	block := model.Statement{Kind: model.Block}
	declare := func() {
		if body := p.declaration(&block); body != nil {
			block.Arms = append(block.Arms, model.Arm{Body: body})
		}
		p.expect(";")
	}
	for len(p.rest) > 0 && !p.rest[0].Is("begin", "end") {
		declare()
	}
	if p.accept("begin") {
		p.accept("not", "atomic")
		for !p.oracle && p.accept("declare") {
			declare()
		}
	}
	block.Body = p.statements()
	p.accept("exception")
	for p.accept("when") {
		p.until("then")
		p.values = values{}
		block.Arms = append(block.Arms, model.Arm{Body: p.statements()})
	}
	p.end()
	// A variable that shadowed another leaves that one's text unknown.
	for _, variable := range block.Variables {
		p.assign(variable.Name, nil)
	}
	if p.oracle {
		block.Label = label
	}
	return []model.Statement{block}
}

// end passes over END, the words that follow it, and a label.
func (p *program) end(words ...string) {
	p.expect("end")
	p.expect(words...)
	p.skipName()
}

// branch starts at the first condition of an IF or a CASE.
func (p *program) branch(subject model.Expr, kind string) []model.Statement {
	branch, before := model.Statement{Kind: model.Branch}, p.values
	var after []values
	arm := func(arm model.Arm) {
		p.values = maps.Clone(before)
		arm.Body = p.statements()
		branch.Arms, after = append(branch.Arms, arm), append(after, p.values)
	}
	for more := true; more; more = p.accept("elseif") || p.accept("elsif") || p.accept("when") {
		arm(model.Arm{When: append(p.expr(p.until("then")), subject...)})
	}
	if p.accept("else") {
		arm(model.Arm{Else: true})
	} else if kind == "if" { // A CASE that takes no arm fails.
		after = append(after, before)
	}
	p.values = either(after...)
	p.end(kind)
	return []model.Statement{branch}
}

func (p *program) loop() []model.Statement {
	kind, loop, round := p.take(), model.Statement{Kind: model.Loop}, p.startLoop()
	var variables []model.Variable
	switch {
	case kind.Is("while"):
		loop.Body = model.Evaluating(p.expr(p.until("do", "loop")))
	case kind.Is("for"):
		name := p.take()
		p.expect("in")
		variables, loop.Body = p.forEach(name, p.until("do", "loop"))
	}
	loop.Body = append(loop.Body, p.statements()...)
	if p.accept("until") {
		end := 0
		for end < len(p.rest) && !p.rest.Match(end, "end", "repeat") {
			end++
		}
		loop.Body, p.rest = append(loop.Body, model.Evaluating(p.expr(p.rest[:end]))...), p.rest[end:]
	}
	p.end(p.rest.At(1).Text)
	loop.Body = append(loop.Body, p.endLoop(round)...)
	if variables != nil {
		return []model.Statement{{Kind: model.Block, Variables: variables, Body: []model.Statement{loop}}}
	}
	return []model.Statement{loop}
}

// forEach reads what a FOR goes over: a range, a query or a cursor.
func (p *program) forEach(name lex.Token, over lex.Tokens) ([]model.Variable, []model.Statement) {
	variable := model.Variable{Name: p.declare(name)}
	next := model.Statement{Kind: model.Set, Into: []model.Name{{variable.Name}}}
	if over.At(0).Is("reverse") {
		over = over[1:]
	}
	for i := range over {
		if over.Match(i, ".", ".") {
			variable.Type = plainType
			return []model.Variable{variable}, []model.Statement{model.Setting(next.Into[0], append(p.expr(over[:i]), p.expr(over[i+2:])...))}
		}
	}
	inside, _ := over.Enclosed()
	if over.At(0).Is("(") {
		next.Query = p.query(inside)
		return []model.Variable{variable}, []model.Statement{next}
	}
	next.Cursor = cursorName(over.At(0).Text)
	return []model.Variable{variable}, append(p.open(over), next)
}
