// Package lookup finds what the names in SQL stand for in a database, within a budget of work.
package lookup

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

// Finder knows where names are looked for, and counts the work of looking.
type Finder struct {
	Meter
	Dialect *sources.Traits
	DB      Database
	// Path is what SET search_path or USE has chosen in a script.
	Path []string
	// Database and Schema are what USE has chosen, in an engine that chooses each by itself.
	Database, Schema string
	// Namespaces are where a database's own code looks for a bare name.
	Namespaces []string
	// exact is set where case tells names apart.
	exact     bool
	ancestors map[sources.TableID][]*sources.Table
}

// NewFinder asks afford before each stretch of work.
func NewFinder(dialect *sources.Traits, db Database, afford func(work int) bool) *Finder {
	return &Finder{Meter: Meter{afford: afford}, Dialect: dialect, DB: db, Namespaces: db.SearchPath(), exact: lex.Folding(dialect) != sources.ExactCase}
}

// Fold is the form in which two names are compared.
func (f *Finder) Fold(name string) string {
	if f.exact {
		return name
	}
	return strings.ToLower(name)
}

// Same compares two names.
func (f *Finder) Same(a, b string) bool { return a == b || !f.exact && strings.EqualFold(a, b) }

// Key is the form in which two tables' names are compared.
func (f *Finder) Key(name model.Name) string {
	if len(name) == 2 && name[0] != "" && name[0] == f.Dialect.TemporarySchema {
		name = name[1:]
	}
	key := strings.Join(name, "\x00")
	if f.Dialect.Dialect != "" && f.Dialect.Tables == sources.ExactCase {
		return key
	}
	return f.Fold(key)
}

// Enter makes names mean what they do in a routine that is in a namespace.
func (f *Finder) Enter(routine *model.Routine, home string) {
	switch path := f.DB.SearchPath(); {
	case routine.OwnPath:
		f.Namespaces = routine.Path
	case home == "":
		f.Namespaces = path
	case routine.HomeFirst:
		f.Namespaces = slices.Concat([]string{home}, path)
	default:
		// The caller's path is not known. Code that works with none of the database's has its own namespace on it.
		f.Namespaces = slices.Concat(path, []string{home})
	}
}

// Table asks the catalog for each thing that a name may mean. An unknown table takes the first.
func (f *Finder) Table(name model.Name) ([]sources.Identifier, *sources.Table) {
	candidates := f.candidates(name)
	if last := name.Last(); f.Dialect.KeywordsInCapitals && last == strings.ToUpper(last) {
		candidates = append(candidates, append(slices.Clone(candidates[0].Qualifier()), strings.ToLower(last)))
	}
	for _, candidate := range candidates {
		parts := Identifiers(f.Dialect, candidate)
		if known := f.DB.Table(parts); known != nil {
			return parts, known
		}
	}
	return Identifiers(f.Dialect, candidates[0]), nil
}

// TablesNamed lists the tables that have a name, in any namespace.
func (f *Finder) TablesNamed(name string) (tables []*sources.Table) {
	refs := f.DB.Named(name)
	if !f.Spend(ColumnWork * len(refs)) {
		return nil
	}
	for _, ref := range refs {
		if ref.Field == "" && ref.Table.Name == name && f.Spend(EntryWork) {
			if t := TableAt(f.DB, ref.Table); t != nil {
				tables = append(tables, t)
			}
		}
	}
	return tables
}

// candidates lists what a table's name may mean, best first.
func (f *Finder) candidates(name model.Name) []model.Name {
	switch {
	case len(name) == 1 && f.Schema != "":
		return []model.Name{model.NewName(f.Database, f.Schema, name[0])}
	case len(name) == 1 && f.Database != "":
		return []model.Name{{f.Database, f.defaultSchema(), name[0]}}
	case len(name) == 2 && f.Database != "":
		return []model.Name{{f.Database, name[0], name[1]}}
	}
	if len(name) > 1 || len(f.Path) > 0 || len(f.Namespaces) == 0 {
		return Qualify(f.Dialect, f.Path, name)
	}
	return model.Map(f.NamespacesOf(name), func(namespace string) model.Name { return model.NewName(namespace, name[0]) })
}

// defaultSchema is left empty where a name may leave it so.
func (f *Finder) defaultSchema() string {
	if f.Dialect.EmptySchema {
		return ""
	}
	return f.Dialect.DefaultSchema
}

// NamespacesOf lists where any object's name is looked for.
func (f *Finder) NamespacesOf(name model.Name) []string {
	switch {
	case f.Dialect.Depth == 2 && len(name) > 1:
		return []string{name.Qualifier().Last(), ""}
	case name.Qualifier().Last() != "":
		return []string{name.Qualifier().Last()}
	case len(f.Path) > 0 && f.Dialect.Depth > 2 && !f.Dialect.UseSetsDatabase:
		return f.Path[:min(len(f.Path), MaxPath)]
	case len(f.Namespaces) == 0:
		return []string{""}
	}
	return f.Namespaces[:min(len(f.Namespaces), MaxPath)]
}

// MaxPath bounds how many tables one name may stand for.
const MaxPath = 16

// Qualify lists what a name may mean after SET search_path or USE.
func Qualify(dialect *sources.Traits, path []string, name model.Name) []model.Name {
	switch {
	case len(path) == 0:
	case dialect.UseSetsDatabase && len(name) < 3:
		return []model.Name{{path[0], name.Qualifier().Last(), name.Last()}}
	case len(name) == 1:
		return model.Map(path[:min(len(path), MaxPath)], func(namespace string) model.Name { return model.Name{namespace, name[0]} })
	}
	return []model.Name{name}
}

// Identifiers quotes the parts of a name that the engine would otherwise fold.
func Identifiers(dialect *sources.Traits, name model.Name) []sources.Identifier {
	return model.Map(name, func(part string) sources.Identifier {
		return sources.Identifier{Text: part, Quoted: lex.Folding(dialect).Fold(part) != part}
	})
}

// TypeName reads a type as the catalog writes it.
func (f *Finder) TypeName(text string) model.Name {
	f.Spend(ColumnWork * len(text))
	parts, _ := lex.All(f.Dialect, text).Name(0)
	return model.Map(parts, func(part lex.Token) string { return part.Spelling(f.Dialect) })
}
