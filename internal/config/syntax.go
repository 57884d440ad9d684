package config

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// parse returns the file's one document, or nil after a mistake that leaves nothing to read.
func (l *loader) parse(text string) *node {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " \t") // The parser takes a tab on a blank line for an indent.
	}
	if !l.checkCharacters(lines) {
		return nil
	}
	file := l.parseYAML(lines)
	if file == nil {
		return nil
	}
	documents := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	switch len(documents) {
	case 0:
		l.fail(1, "the file is empty; to release all that it declared, write tenants: []")
	case 1:
		return (&converter{l, map[string]*node{}}).convert(documents[0].Body)
	default:
		l.fail(lineOf(documents[1].Body), "a second document follows a ---; list every tenant in one")
	}
	return nil
}

// checkCharacters reports the first line with a mistake that editors do not show.
func (l *loader) checkCharacters(lines []string) bool {
	for i, line := range lines {
		content := strings.TrimLeft(line, " \t")
		switch {
		case !utf8.ValidString(line) || strings.ContainsRune(line, 0):
			l.fail(i+1, "this is not UTF-8 text; save the file as UTF-8")
		case noBreakSpace.MatchString(line):
			l.fail(i+1, "there is a no-break space in the indent or beside the key; use plain spaces")
		case strings.HasPrefix(line, "\t") && content[0] != '#':
			l.fail(i+1, tabIndent)
		default:
			continue
		}
		return false
	}
	return true
}

var noBreakSpace = regexp.MustCompile(`^[ \t-]*(\w+:?)?\x{a0}`)

const tabIndent = "this line is indented with a tab; YAML takes only spaces"

func (l *loader) parseYAML(lines []string) *ast.File {
	tokens := lexer.Tokenize(strings.Join(lines, "\n"))
	if line := tooDeep(tokens); line > 0 {
		l.fail(line, "this is nested too deeply")
		return nil
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err == nil {
		return file
	}
	// The library's own text shows the lines around the mistake, which may hold a secret.
	line, cause := 1, "it cannot be parsed"
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		line, cause = min(max(1, syntax.GetToken().Position.Line), len(lines)), quotedText.ReplaceAllString(syntax.GetMessage(), "")
	}
	switch source := lines[line-1]; {
	case strings.HasPrefix(strings.TrimLeft(source, " "), "\t"):
		l.fail(line, tabIndent)
	case strings.HasPrefix(source, "```"):
		l.fail(line, "this is a Markdown fence; remove it and the one at the end")
	case needsQuotes.MatchString(source):
		l.fail(line, "a value that starts with *, @, %%, ` or ${ must be in quotes, as in \"@daily\" or \"*_tmp\"")
	default:
		l.fail(line, "this is not valid YAML (%s); check the indentation, brackets and quotes here and just above", cause)
	}
	return nil
}

var (
	quotedText  = regexp.MustCompile(`(?s) ?".*"| '.*'$`)
	needsQuotes = regexp.MustCompile("(: |- |\\[|, )\\s*([*@%`]|\\$\\{)")
)

// tooDeep returns the line where nesting passes what the parser handles quickly, or 0.
func tooDeep(tokens token.Tokens) int {
	const maxBrackets, maxColumn = 32, 400
	brackets := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType, token.AnchorType, token.TagType:
			if brackets == 0 && t.Position.Column > maxColumn {
				return t.Position.Line
			}
		}
		if brackets > maxBrackets {
			return t.Position.Line
		}
	}
	return 0
}

func lineOf(n ast.Node) int { return n.GetToken().Position.Line }
