package trino

import (
	"regexp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

// dataType is a row, an array or a map with its members, or any other type as it was written.
type dataType struct {
	kind    string
	members []member
}

// member has a name only in a row, and need not have one there.
type member struct {
	name string
	*dataType
}

const (
	maxTypeDepth = 64
	maxTypeBytes = 1 << 20
)

var (
	// plainType is at the end of a member, after its name.
	plainType = regexp.MustCompile(`(?:^| )(time(?:stamp)?(?:\(\d+\))? with(?:out)? time zone|interval \w+ to \w+|\w+(?:\([\d, ]+\))?)$`)
	plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	nestings  = []string{"row", "array", "map"}
)

// parseType is nil for a text that it cannot read. Some versions of the server quote every name in a
// row and some none, not even one with a space in it.
func parseType(text string) *dataType {
	if len(text) > maxTypeBytes {
		return nil
	}
	parser := typeParser{rest: text}
	if whole, ok := parser.member(0); ok && whole.name == "" && parser.rest == "" {
		return whole.dataType
	}
	return nil
}

type typeParser struct{ rest string }

func (p *typeParser) member(depth int) (m member, ok bool) {
	quoted := p.quotedName()
	head, nests := p.head()
	if !nests {
		found := plainType.FindStringSubmatch(head)
		if found == nil {
			return m, false
		}
		return member{quoted + strings.TrimSuffix(head, found[0]), &dataType{kind: found[1]}}, true
	}
	space := strings.LastIndexByte(head, ' ')
	m = member{quoted + head[:max(space, 0)], &dataType{kind: head[space+1:]}}
	for separator := "("; depth < maxTypeDepth && p.accept(separator); separator = ", " {
		inner, ok := p.member(depth + 1)
		if !ok {
			return m, false
		}
		m.members = append(m.members, inner)
	}
	return m, p.accept(")")
}

func (p *typeParser) accept(text string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, text)
	return found
}

func (p *typeParser) quotedName() string {
	var pieces []string
	for p.accept(`"`) {
		var piece string
		piece, p.rest, _ = strings.Cut(p.rest, `"`)
		pieces = append(pieces, piece)
	}
	if pieces != nil {
		p.accept(" ")
	}
	return strings.Join(pieces, `"`)
}

// head takes a member up to its end, or up to the parenthesis that holds its own members.
func (p *typeParser) head() (head string, nests bool) {
	end, open := 0, 0
	for ; end < len(p.rest); end++ {
		sign := p.rest[end]
		if open == 0 && (sign == ',' || sign == ')') {
			break
		}
		if sign == ')' {
			open--
		} else if sign == '(' {
			word := p.rest[max(end-len(" array"), 0):end]
			if nests = slices.Contains(nestings, word[strings.LastIndexByte(word, ' ')+1:]); nests {
				break
			}
			open++
		}
	}
	head, p.rest = p.rest[:end], p.rest[end:]
	return head, nests
}

func (t *dataType) write(text *strings.Builder) {
	text.WriteString(t.kind)
	separator := "("
	for _, m := range t.members {
		text.WriteString(separator)
		if m.name != "" {
			text.WriteString(quoteIfNeeded(m.name) + " ")
		}
		m.write(text)
		separator = ", "
	}
	if t.members != nil {
		text.WriteString(")")
	}
}

func quoteIfNeeded(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return sources.Quote(name)
}

// canonicalTypes spells each type one way, so that an upgrade of the server changes none.
type canonicalTypes map[string]string

func (known canonicalTypes) of(written string) string {
	if _, seen := known[written]; !seen {
		known[written] = written
		if parsed := parseType(written); parsed != nil {
			var text strings.Builder
			parsed.write(&text)
			known[written] = text.String()
		}
	}
	return known[written]
}

// holds is [sources.Traits.Holds]. As in a document, a path runs on through an array, and takes one step for a map's key.
func holds(written, path string) bool {
	parsed := parseType(written)
	return parsed != nil && parsed.holds(path)
}

func (t *dataType) holds(path string) bool {
	switch {
	case t.kind == "json":
		return path != ""
	case t.kind == "array" && len(t.members) == 1:
		return t.members[0].holds(path)
	case t.kind == "map" && len(t.members) == 2:
		key, rest, deeper := strings.Cut(path, ".")
		return key != "" && (!deeper || t.members[1].holds(rest))
	}
	path = strings.ToLower(path)
	for _, m := range t.members {
		name := strings.ToLower(m.name)
		for _, spelling := range []string{name, sources.Quote(name)} {
			rest, deeper := strings.CutPrefix(path, spelling+".")
			if name != "" && (path == spelling || deeper && m.holds(rest)) {
				return true
			}
		}
	}
	return false
}
