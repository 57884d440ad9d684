package query

import "strings"

// dataType goes over one, and gives the names of its fields if it is a struct or an array of them.
func (p *Parser) dataType() (fields []string) {
	kind := p.Key(0)
	fields = p.bareType()
	p.typeSuffixes(kind)
	return fields
}

// bareType stops before any brackets, which hold the value in STRUCT<a INT64>(1).
func (p *Parser) bareType() (fields []string) {
	defer p.Ascend()
	if !p.Descend() {
		return nil
	}
	kind := p.Key(0)
	p.Dotted()
	switch {
	case kind == "array" && p.Is(0, "<", "(") && p.Is(1, "struct", "row") && p.Is(2, "<", "("):
		p.Skip(1)
		fields = p.dataType()
		p.Skip(1)
	case (kind == "struct" || kind == "row") && p.Is(0, "<", "("):
		for more := !p.Is(1, ">"); more; more = p.Sees(",") {
			p.Skip(1)
			name := ""
			if p.Token(1).IsName() || p.Is(1, ":") {
				name = p.Name()
				p.Accept(":")
			}
			p.dataType()
			p.PassUntil(",", ">")
			fields = append(fields, name)
		}
		if p.Skip(1); fields == nil {
			p.Skip(1)
		}
	case (kind == "array" || kind == "map" || kind == "range") && p.Sees("<"):
		p.passAngles()
	}
	return fields
}

func (p *Parser) typeSuffixes(kind string) {
	for {
		switch {
		case p.Sees("(") && !p.Is(1, "+"), p.Sees("[", "]"):
			p.Pass()
		case p.Accept("with", "time", "zone"), p.Accept("without", "time", "zone"), p.Accept("with", "local", "time", "zone"):
		case kind == "double" && p.Accept("precision"), strings.HasPrefix(kind, "char") && p.Accept("varying"):
		case kind == "interval" && (units[p.Key(0)] || p.Sees("to")):
			p.Skip(1)
		default:
			return
		}
	}
}

func (p *Parser) passAngles() {
	for depth := 0; !p.Done() && !p.Sees(")"); {
		if p.Sees("<") {
			depth++
		} else if p.Sees(">") {
			depth--
		}
		if p.Pass(); depth == 0 {
			return
		}
	}
}
