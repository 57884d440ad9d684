// Package project is a dbt project without its text: its tables, what each is made from, and the
// columns that its SQL gives. It knows no tenant, store or graph.
package project

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/dbt/artifact"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

// Project is one manifest's.
type Project struct {
	Name string
	// Dialect is empty for an adapter whose SQL is read as ordinary SQL.
	Dialect sources.Dialect
	// Nodes are by id.
	Nodes map[string]*Node
}

// Kind is what a node is. It is stored.
type Kind string

// The kinds. An ephemeral model is none: its SQL is in that of its readers.
const (
	Model    Kind = "model"
	Seed     Kind = "seed"
	Snapshot Kind = "snapshot"
	Source   Kind = "source"
	// Foreign is another project's model.
	Foreign  Kind = "foreign model"
	Exposure Kind = "exposure"
	Test     Kind = "test"
	// UnitTest is one fixture of a unit test.
	UnitTest      Kind = "unit test"
	SemanticModel Kind = "semantic model"
)

// Built reports whether the project makes the table.
func (k Kind) Built() bool { return k == Model || k == Seed || k == Snapshot }

// Probes reports whether it only queries tables, and so matters to a check and not to lineage.
func (k Kind) Probes() bool { return k == Test || k == UnitTest || k == SemanticModel }

// Node is one resource. Its JSON form is stored, and is what a later check needs of it.
type Node struct {
	// ID is dbt's unique id, which is the same for every target.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	// Table is nil for what is none.
	Table Name `json:"table,omitempty"`
	// Placement is the schema and database that its config asks for, and Written that config before it was rendered.
	Placement artifact.Digest `json:"placement,omitempty"`
	Written   artifact.Digest `json:"written,omitempty"`
	// Parents are the tables of its depends_on, through all that is no table.
	Parents []string `json:"parents,omitempty"`
	// Catalog has the columns of its entry in catalog.json.
	Catalog []sources.Field `json:"catalog,omitempty"`

	// Digest changes with its file, and with the macros and ephemeral models that go into it.
	Digest artifact.Digest `json:"digest,omitempty"`
	// Script is the stored form of its SQL, once that is resolved. It is nil for what has none, or was not compiled.
	Script json.RawMessage `json:"script,omitempty"`
	// Outline changes with the words of its SQL, whatever the target. It is set where those do not tell its columns.
	Outline artifact.Digest `json:"outline,omitempty"`
	Python  bool            `json:"python,omitempty"`
	// Added are the columns that dbt itself gives it.
	Added []string `json:"added,omitempty"`

	// File is empty for a package's node.
	File      string            `json:"-"`
	TableKind sources.TableKind `json:"-"`
	// SQL is empty where it has none, and where Script is that of an import.
	SQL string `json:"-"`
	// FreshCatalog is set where Catalog was read after the manifest's SQL could have run.
	FreshCatalog bool `json:"-"`
	// Needs are the columns that its config or contract names; for a test that was not compiled, its parent's.
	Needs []string `json:"-"`
	// Contract has all the columns that it may have, where that is enforced. Key has those of its unique_key.
	Contract, Key []string `json:"-"`
	// Hooks are words that may be its own columns, and Branches its parents', which its compiled SQL need not show.
	Hooks, Branches []string `json:"-"`
	// Incremental is set where a run adds to its table, and Frozen where a run fails once it gains a column.
	Incremental, Frozen bool `json:"-"`
	// Rigid is set where a run fails once its SQL loses a column, and Keeps where the column then stays, unfilled.
	Rigid         bool                `json:"-"`
	Keeps         bool                `json:"-"`
	Documentation asset.Documentation `json:"-"`
	// Declared is set for an exposure.
	Declared *Declaration `json:"-"`
}

// Declaration is what only an exposure has. Its JSON form is stored.
type Declaration struct {
	Type       string `json:"type,omitempty"`
	Label      string `json:"label,omitempty"`
	URL        string `json:"url,omitempty"`
	OwnerEmail string `json:"ownerEmail,omitempty"`
}

// String is such as "model orders".
func (n *Node) String() string { return string(n.Kind) + " " + n.Name }

// Uncompiled reports a model or snapshot whose SQL is not known.
func (n *Node) Uncompiled() bool {
	return (n.Kind == Model || n.Kind == Snapshot) && !n.Python && n.Script == nil && n.SQL == ""
}

// Name is a table's database, schema and own name, or the last of those. A part is Quoted where that matters.
type Name []sources.Identifier

// part counts from the end, and is empty beyond the start.
func (n Name) part(fromEnd int) string {
	if fromEnd >= len(n) {
		return ""
	}
	return n[len(n)-1-fromEnd].Text
}

// Last is the table's own name.
func (n Name) Last() string { return n.part(0) }

// Database is empty where the name has none.
func (n Name) Database() string { return n.part(2) }

func (n Name) String() string { return sources.JoinName(n...) }

// Sorted lists the nodes by id.
func (p *Project) Sorted() []*Node {
	nodes := make([]*Node, 0, len(p.Nodes))
	for _, n := range p.Nodes {
		nodes = append(nodes, n)
	}
	slices.SortFunc(nodes, func(a, b *Node) int { return strings.Compare(a.ID, b.ID) })
	return nodes
}

// Fold is the form in which SQL compares the names of two columns.
func (p *Project) Fold(column string) string {
	if lex.Folding(p.Dialect.Traits()) != sources.ExactCase {
		return column
	}
	return strings.ToLower(column)
}

// Among reports whether a column is one of the names, in any letter case.
func Among(names []string, column string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(strings.Trim(name, "\"`"), column) })
}

// alike is the usual case of a model's catalog and its SQL, and needs no index or copy.
func alike(columns, others []sources.Field) bool {
	return slices.EqualFunc(columns, others, func(a, b sources.Field) bool { return a.Name == b.Name })
}

// Union lists each column once, as the first list that has it does. It may return that list.
func (p *Project) Union(lists ...[]sources.Field) (all []sources.Field) {
	if len(lists) == 2 && alike(lists[0], lists[1]) {
		return slices.Clip(lists[0])
	}
	longest := 0
	for _, list := range lists {
		longest = max(longest, len(list))
	}
	all, listed := slices.Grow(all, longest), make(map[string]bool, longest)
	for _, list := range lists {
		for _, field := range list {
			if key := p.Fold(field.Name); !listed[key] {
				listed[key], all = true, append(all, field)
			}
		}
	}
	return all
}

// Without lists the columns that the others lack.
func (p *Project) Without(columns, others []sources.Field) []sources.Field {
	if alike(columns, others) {
		return nil
	}
	listed := make(map[string]bool, len(others))
	for _, field := range others {
		listed[p.Fold(field.Name)] = true
	}
	return slices.DeleteFunc(slices.Clone(columns), func(field sources.Field) bool { return listed[p.Fold(field.Name)] })
}

// Carry gives the nodes that were not compiled the SQL that they had, where it is fit and nothing in it has changed.
func (p *Project) Carry(earlier *Project, fit func(*Node) bool) (carried int) {
	for _, n := range p.Nodes {
		was := earlier.Nodes[n.ID]
		if n.Uncompiled() && was != nil && was.Script != nil && was.Digest == n.Digest && slices.Equal(was.Parents, n.Parents) && fit(n) {
			n.Script, n.Outline = was.Script, was.Outline
			carried++
		}
	}
	return carried
}
