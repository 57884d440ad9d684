package sources

import (
	"strings"
)

// CaseRule says what an engine does with a name that has no exact match.
type CaseRule string

// The case rules. Folding applies to unquoted names only.
const (
	ExactCase  CaseRule = "exact"
	FoldLower  CaseRule = "lower"
	FoldUpper  CaseRule = "upper"
	IgnoreCase CaseRule = "ignore"
)

// Identifier is one part of a name, without its quotes.
type Identifier struct {
	Text   string
	Quoted bool
}

// Fold is the spelling that the engine looks for when given an unquoted name.
func (r CaseRule) Fold(name string) string {
	switch r {
	case FoldLower:
		// PostgreSQL folds ASCII letters only.
		return strings.Map(func(c rune) rune {
			if 'A' <= c && c <= 'Z' {
				return c + 'a' - 'A'
			}
			return c
		}, name)
	case FoldUpper:
		return strings.ToUpper(name)
	case IgnoreCase:
		return strings.ToLower(name)
	}
	return name
}

// spellings lists what an identifier may be called in the catalog, the exact spelling first.
func (r CaseRule) spellings(name Identifier) []string {
	if folded := r.Fold(name.Text); folded != name.Text && !name.Quoted && r != IgnoreCase {
		return []string{name.Text, folded}
	}
	return []string{name.Text}
}

func (r CaseRule) matches(name Identifier, actual string) bool {
	if r == IgnoreCase {
		return strings.EqualFold(name.Text, actual)
	}
	return name.Text == actual || !name.Quoted && r.Fold(name.Text) == actual
}

// NameRules is how one database resolves names.
type NameRules struct {
	Dialect Dialect `json:"engine"`
	// Database may qualify a table's name. It is "main" in SQLite.
	Database string `json:"database"`
	// DefaultNamespace holds the tables that are shown bare. It is empty in engines without schemas.
	DefaultNamespace string   `json:"defaultNamespace,omitempty"`
	Tables           CaseRule `json:"tables"`
	Fields           CaseRule `json:"fields"`
}

// DefaultRules are the rules of a server with stock settings. A driver corrects them from what
// the server reports.
func DefaultRules(c Config) NameRules {
	rules := NameRules{Dialect: c.Dialect, Database: c.Database, Tables: ExactCase, Fields: ExactCase}
	switch c.Dialect {
	case PostgreSQL:
		rules.DefaultNamespace, rules.Tables, rules.Fields = "public", FoldLower, FoldLower
	case SQLServer:
		rules.DefaultNamespace, rules.Tables, rules.Fields = "dbo", IgnoreCase, IgnoreCase
	case Oracle:
		rules.DefaultNamespace, rules.Tables, rules.Fields = strings.ToUpper(c.User), FoldUpper, FoldUpper
	case MySQL:
		rules.Fields = IgnoreCase
	case SQLite:
		rules.Database, rules.Tables, rules.Fields = "main", IgnoreCase, IgnoreCase
	}
	return rules
}

// Label is a table's name as users see it: bare in the default namespace, qualified outside it.
func (r *NameRules) Label(id TableID) string {
	switch {
	case r.Dialect == MongoDB && id.Namespace == "":
		return id.Name
	case id.Namespace == r.DefaultNamespace || id.Namespace == "":
		return quotePart(id.Name)
	}
	return quotePart(id.Namespace) + "." + quotePart(id.Name)
}

func quotePart(part string) string {
	if strings.ContainsAny(part, `."`) {
		return `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
	}
	return part
}

// Candidates lists the tables that a typed name may stand for, best first. Under IgnoreCase,
// each also stands for its other spellings.
func (r *NameRules) Candidates(typed string) []TableID {
	trimmed := strings.TrimSpace(typed)
	if r.Dialect == MongoDB {
		return []TableID{{Name: typed}, {Name: trimmed}}
	}
	// A label quotes only dots and double quotes, so its spaces and brackets are part of the name.
	ids := r.candidatesOf(splitName(typed, `"`, false))
	if trimmed != typed {
		ids = append(ids, r.candidatesOf(splitName(trimmed, `"`, false))...)
	}
	if strings.ContainsAny(trimmed, " \t[`") {
		ids = append(ids, r.candidatesOf(r.split(trimmed))...)
	}
	return ids
}

func (r *NameRules) candidatesOf(parts []Identifier) []TableID {
	fullLength := 3
	if r.DefaultNamespace == "" {
		fullLength = 2
	}
	if len(parts) == fullLength && r.Tables.matches(parts[0], r.Database) {
		parts = parts[1:]
		if r.Dialect == SQLServer && parts[0].Text == "" {
			parts = parts[1:] // shop..Orders
		}
	}
	if len(parts) == 0 || len(parts) >= fullLength {
		return nil
	}
	namespaces := []string{r.DefaultNamespace}
	if len(parts) == 2 {
		namespaces = r.Tables.spellings(parts[0])
	}
	var ids []TableID
	for _, namespace := range namespaces {
		for _, name := range r.Tables.spellings(parts[len(parts)-1]) {
			ids = append(ids, TableID{namespace, name})
		}
	}
	return ids
}

// split cuts a name into identifiers as the engine's own parser would.
func (r *NameRules) split(name string) []Identifier {
	openers := `"`
	switch r.Dialect {
	case MySQL:
		openers = "\"`"
	case SQLServer:
		openers = `"[`
	case SQLite:
		openers = "\"`["
	}
	return splitName(name, openers, true)
}

// splitName returns nil for a name whose quotes do not pair up.
func splitName(name, openers string, trim bool) []Identifier {
	tidy := func(s string) string {
		if trim {
			return strings.TrimSpace(s)
		}
		return s
	}
	var parts []Identifier
	for more := true; more; {
		var before string
		name = tidy(name)
		if name == "" || !strings.Contains(openers, name[:1]) {
			before, name, more = strings.Cut(name, ".")
			parts = append(parts, Identifier{Text: tidy(before)})
			continue
		}
		text, rest, closed := unquote(name)
		before, name, more = strings.Cut(rest, ".")
		if !closed || tidy(before) != "" {
			return nil
		}
		parts = append(parts, Identifier{Text: text, Quoted: true})
	}
	return parts
}

// unquote reads the quoted identifier at the start of name, in which a doubled closer is a literal one.
func unquote(name string) (text, rest string, closed bool) {
	closer := strings.Replace(name[:1], "[", "]", 1)
	var unquoted strings.Builder
	rest = name[1:]
	for {
		var piece string
		if piece, rest, closed = strings.Cut(rest, closer); !closed {
			return "", "", false
		}
		unquoted.WriteString(piece)
		if !strings.HasPrefix(rest, closer) {
			return unquoted.String(), rest, true
		}
		unquoted.WriteString(closer)
		rest = rest[1:]
	}
}
