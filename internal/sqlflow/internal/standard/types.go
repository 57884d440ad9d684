package standard

import "strings"

// dataType goes over one, and gives the names of its fields if it is a struct or an array of them.
func (p *parser) dataType() (fields []string) {
	defer p.ascend()
	if !p.descend() {
		return nil
	}
	kind := p.key(0)
	p.dotted()
	switch {
	case kind == "array" && p.is(0, "<", "(") && p.is(1, "struct", "row") && p.is(2, "<", "("):
		p.skip(1)
		fields = p.dataType()
		p.skip(1)
	case (kind == "struct" || kind == "row") && p.is(0, "<", "("):
		for more := !p.is(1, ">"); more; more = p.sees(",") {
			p.skip(1)
			name := ""
			if p.token(1).IsName() || p.is(1, ":") {
				name = p.name()
				p.accept(":")
			}
			p.dataType()
			p.passUntil(",", ">")
			fields = append(fields, name)
		}
		if p.skip(1); fields == nil {
			p.skip(1)
		}
	case (kind == "array" || kind == "map" || kind == "range") && p.sees("<"):
		p.passAngles()
	}
	p.typeSuffixes(kind)
	return fields
}

func (p *parser) typeSuffixes(kind string) {
	for {
		switch {
		case p.sees("(") && !p.is(1, "+"), p.sees("[", "]"):
			p.pass()
		case p.accept("with", "time", "zone"), p.accept("without", "time", "zone"), p.accept("with", "local", "time", "zone"):
		case kind == "double" && p.accept("precision"), strings.HasPrefix(kind, "char") && p.accept("varying"):
		case kind == "interval" && (units[p.key(0)] || p.sees("to")):
			p.skip(1)
		default:
			return
		}
	}
}

func (p *parser) passAngles() {
	for depth := 0; !p.done() && !p.sees(")"); {
		if p.sees("<") {
			depth++
		} else if p.sees(">") {
			depth--
		}
		if p.pass(); depth == 0 {
			return
		}
	}
}
