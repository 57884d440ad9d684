package label

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// foreignSigns are what people bring from SQL, regular expressions and shells. Taken as letters, they would match nothing, in silence.
var foreignSigns = []struct{ signs, advice string }{
	{"%", "write * for any run of characters"},
	{",|{} ", "list each pattern apart, as in [a, b]"},
	{`^\[]()+`, "a pattern is no regular expression, and knows only * and ?"},
	{"\"`", "write names without SQL's quotes"},
}

// CheckName checks a pattern over names that dots qualify, such as those of tables.
func CheckName(pattern string) error {
	if err := CheckTitle(pattern); err != nil {
		return err
	}
	for _, foreign := range foreignSigns {
		if at := strings.IndexAny(pattern, foreign.signs); at >= 0 {
			return fmt.Errorf("this pattern has %q: %s; if the name itself has that sign, write ? for it", pattern[at], foreign.advice)
		}
	}
	switch {
	case strings.HasSuffix(pattern, "$"):
		return errors.New("this pattern ends in $: a pattern always matches the whole name; if the name itself ends so, write ? for it")
	case strings.HasPrefix(pattern, "!"):
		return errors.New("this pattern starts with !: list what to leave out under except")
	case slices.Contains(strings.Split(pattern, "."), ""):
		return errors.New("this pattern has a dot with no name beside it; write * for any, as in billing.* or *_tmp")
	}
	return nil
}

// CheckTitle checks a pattern over free text, such as the titles of dashboards.
func CheckTitle(pattern string) error {
	const maxBytes = 500
	if pattern == "" || len(pattern) > maxBytes || strings.Contains(pattern, "\n") {
		return fmt.Errorf("a pattern must be one line of 1 to %d bytes", maxBytes)
	}
	return nil
}

func fold(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

// name is a folded path, such as schema.table, with where each of its steps starts.
type name struct {
	text   string
	starts []int
}

func newName(steps ...string) name {
	var n name
	for _, step := range steps {
		if step == "" {
			continue
		}
		if n.text != "" {
			n.text += "."
		}
		n.starts = append(n.starts, len(n.text))
		n.text += fold(step)
	}
	return n
}

type pattern struct {
	written, folded string
	qualified       bool
}

type patterns []pattern

func compile(written []string) (all patterns) {
	for _, text := range written {
		all = append(all, pattern{text, fold(text), strings.Contains(text, ".")})
	}
	return all
}

// find returns the first that matches, as it was written. One without a dot is tried on the last
// step alone, so that *log* does not take all of a schema named catalog.
func (all patterns) find(n name) (written string, found bool) {
	for _, p := range all {
		starts := n.starts
		if !p.qualified && len(starts) > 1 {
			starts = starts[len(starts)-1:]
		}
		for _, start := range starts {
			if glob(p.folded, n.text[start:]) {
				return p.written, true
			}
		}
	}
	return "", false
}

func (all patterns) match(n name) bool {
	_, found := all.find(n)
	return found
}

// glob goes back only to the last star, so no pattern takes more than quadratic time.
func glob(pattern, text string) bool {
	var afterStar, retry string
	starred := false
	for text != "" {
		switch {
		case pattern != "" && pattern[0] == '*':
			pattern = pattern[1:]
			afterStar, retry, starred = pattern, text, true
		case pattern != "" && pattern[0] == '?':
			pattern, text = pattern[1:], afterRune(text)
		case pattern != "" && pattern[0] == text[0]:
			pattern, text = pattern[1:], text[1:]
		case starred:
			retry = afterRune(retry)
			pattern, text = afterStar, retry
		default:
			return false
		}
	}
	return strings.Trim(pattern, "*") == ""
}

func afterRune(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[size:]
}
