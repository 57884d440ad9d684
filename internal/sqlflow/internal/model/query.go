// Package model is the small form that every dialect is lowered to. It holds names and structure,
// and no literal, comment or SQL text. Names are spelled as the engine would look them up.
package model

import (
	"slices"
	"strings"
)

// Name is a dotted name, outermost part first.
type Name []string

// Last is the name without its qualifiers.
func (n Name) Last() string {
	if len(n) == 0 {
		return ""
	}
	return n[len(n)-1]
}

// Qualifier is the name without its last part.
func (n Name) Qualifier() Name { return n[:max(len(n)-1, 0)] }

func (n Name) String() string { return strings.Join(n, ".") }

// NewName leaves out the leading parts that are empty.
func NewName(parts ...string) Name {
	for len(parts) > 0 && parts[0] == "" {
		parts = parts[1:]
	}
	return parts
}

// Query is a SELECT, a set operation, or a statement that writes rows.
type Query struct {
	With      []CTE `json:"with,omitempty"`
	Recursive bool  `json:"rec,omitempty"`
	// Numbered is set for a VALUES with a star, whose columns are named column1 and so on once that is spelled out.
	Numbered bool `json:"num,omitempty"`
	// Branches are the operands of a set operation, which has no From or Items.
	Branches []*Query `json:"set,omitempty"`
	// Subtracted marks a branch after EXCEPT, which gives no value to the result.
	Subtracted bool `json:"minus,omitempty"`
	// ByName marks a branch whose columns meet those before it by name, and not by position.
	ByName  bool     `json:"byName,omitempty"`
	From    []Source `json:"from,omitempty"`
	Windows []Item   `json:"win,omitempty"`
	// Items are the select list, or what a write returns.
	Items []Item `json:"sel,omitempty"`
	// Shape is all that filters, groups, orders or limits the rows.
	Shape  Expr    `json:"by,omitempty"`
	Writes []Write `json:"put,omitempty"`
}

// CTE is a named query.
type CTE struct {
	Name    string   `json:"n"`
	Columns []string `json:"cols,omitempty"`
	Query   *Query   `json:"q"`
	// Added are the columns that SEARCH and CYCLE append.
	Added []string `json:"add,omitempty"`
}

// Source is one entry of a FROM list, joined to those before it. One of Table, Query, Calls and
// Group is set.
type Source struct {
	Table   Name     `json:"t,omitempty"`
	Query   *Query   `json:"q,omitempty"`
	Calls   []Call   `json:"f,omitempty"`
	Group   []Source `json:"g,omitempty"`
	Alias   string   `json:"as,omitempty"`
	Columns []string `json:"cols,omitempty"`
	Lateral bool     `json:"lat,omitempty"`
	// Target marks the table that is written. It counts as read only if its columns are.
	Target bool `json:"put,omitempty"`
	// Filters marks the right side of a semi or anti join, which only its condition sees.
	Filters bool `json:"semi,omitempty"`
	// Hidden is set where a star leaves out its columns.
	Hidden bool `json:"hide,omitempty"`
	// Indexes are those that its hints name.
	Indexes []string `json:"indexes,omitempty"`

	On         Expr     `json:"on,omitempty"`
	Using      []string `json:"using,omitempty"`
	UsingAlias string   `json:"usingAs,omitempty"`
	Natural    bool     `json:"nat,omitempty"`
	// Outer is the side whose rows all survive, and so gives a USING column its value.
	Outer Side `json:"side,omitempty"`
}

// Side is one side of a join.
type Side uint8

// The sides. Inner and full joins have Both.
const (
	Both Side = iota
	Left
	Right
)

// Join appends right to the chain that left is or starts.
func Join(left, right Source) Source {
	if left.Group == nil || left.Alias != "" {
		left = Source{Group: []Source{left}}
	}
	left.Group = append(left.Group, right)
	return left
}

// Call is a function in FROM. Each of its columns derives from all of its arguments.
type Call struct {
	Args Expr `json:"x,omitempty"`
	// Columns is empty where they are not known.
	Columns []string `json:"cols,omitempty"`
	// Opaque names a function that may read tables of its own.
	Opaque string `json:"n,omitempty"`
	// Routine is that function. Where it is known, so are the columns; a lone one is called as the source is.
	Routine *Invocation `json:"call,omitempty"`
	// Like is the row whose columns it has, as in json_populate_record(null::orders, …).
	Like *Term `json:"like,omitempty"`
	// Element names the one column that holds each element of an array. The element's fields are columns too.
	Element string `json:"each,omitempty"`
	// Spreads is set where the columns are the fields of the argument's elements.
	Spreads bool `json:"spread,omitempty"`
	// Counts is set where its column numbers the elements of the other calls.
	Counts bool `json:"count,omitempty"`
	// Guessed is set where it is not known which arguments a column derives from.
	Guessed bool `json:"guess,omitempty"`
}

// Item is one entry of a select list.
type Item struct {
	Name string `json:"n,omitempty"`
	Expr Expr   `json:"x,omitempty"`
	// Plain is set, in a query with GROUP BY, where Expr is a column and no more.
	Plain bool `json:"plain,omitempty"`
	// Star expands to the columns of Of, or of all of FROM, but for those that Except or Expr names.
	Star   bool     `json:"star,omitempty"`
	Of     Name     `json:"of,omitempty"`
	Except []string `json:"but,omitempty"`
	// Many stands for an unknown number of columns, each computed from Expr. On a Star, it keeps an unknown part of them.
	Many bool `json:"many,omitempty"`
	// Spreads is set where the columns of Many are the fields of Expr's value, but for those of Except.
	Spreads bool `json:"spread,omitempty"`
	// Replace gives some of those columns other values, and Renames other names.
	Replace []Item     `json:"swap,omitempty"`
	Renames []Renaming `json:"rename,omitempty"`
}

// Renaming gives a column another name.
type Renaming struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// AddRow folds one row of VALUES into the select list, by position.
func (q *Query) AddRow(row []Expr) {
	for i, value := range row {
		if i == len(q.Items) {
			q.Items = append(q.Items, Item{})
		}
		q.Items[i].Expr = append(q.Items[i].Expr, value...)
	}
}

// Combine makes a set operation, flat however long the chain.
func Combine(left, right *Query, subtract bool) *Query {
	if left.Branches == nil || left.With != nil || left.Shape != nil {
		left = &Query{Branches: []*Query{left}}
	}
	right.Subtracted = subtract
	left.Branches = append(left.Branches, right)
	return left
}

// Expr is an expression, reduced to what it reads.
type Expr []Term

// Term is one thing that an expression reads: a Column, a whole Row, a Query, a named Window, the
// select list's entry at Position, counted from 1, a Call, the Type of a cast, or an Object.
// With both, Row is what Column means where no column has that name.
// An empty term says that the value does not have the fields of the other terms.
type Term struct {
	Column Name `json:"c,omitempty"`
	// Field is what "(value).Field" picks. Alone in a term, it is picked from some other expression.
	Field    string `json:"f,omitempty"`
	Row      Name   `json:"row,omitempty"`
	Query    *Query `json:"q,omitempty"`
	Window   string `json:"w,omitempty"`
	Position int    `json:"at,omitempty"`
	Indirect bool   `json:"i,omitempty"`
	Lookup   Lookup `json:"l,omitempty"`

	// Exists is set where only the rows of Query count, and not what a star brings.
	Exists bool `json:"any,omitempty"`
	// Members are the fields of a struct that is built here. A name that was written as a string is a [Mask].
	Members []Item `json:"struct,omitempty"`
	// Inner is the expression that Field is picked from.
	Inner Expr `json:"in,omitempty"`
	// Place is that of a column of Row, or of all of FROM, counted from 1: $2.
	Place int `json:"place,omitempty"`

	// Call has its arguments among the terms after it.
	Call *Invocation `json:"call,omitempty"`
	Type *Type       `json:"type,omitempty"`
	// Object is a table or sequence that is named and not read: nextval('s'), NEXT VALUE FOR s.
	Object Name `json:"obj,omitempty"`
	// Labels are strings, known to the catalog, that the Column or Type is compared with or given.
	// Alone in a term, they are values of the expression.
	Labels []string `json:"labels,omitempty"`
	// Width is the number of values in a ROW(…) that becomes a Type or an argument, or is compared with
	// the Query. It is AnyCount where the number counts and is not known.
	Width int `json:"width,omitempty"`
	// Against is a row that is compared with Query, place by place. The term has no value.
	Against *Query `json:"against,omitempty"`
	// Searched is set on the first Column of a MATCH, and names all of that one's.
	Searched []string `json:"searched,omitempty"`
	// Passed is set on a Column that goes to a function or an operator which may not take a wider type.
	Passed bool `json:"passed,omitempty"`
	// Groups is set on the terms of GROUP BY.
	Groups bool `json:"groups,omitempty"`
	// Outer is set on a first term that gives the whole expression its type. A lone term needs none.
	Outer bool `json:"outer,omitempty"`
}

// Lookup says whether a bare name may be an alias from the select list.
type Lookup uint8

// The lookups.
const (
	InputOnly Lookup = iota
	InputFirst
	AliasFirst
	// Reused is InputFirst where a column is as likely as an alias, so that an unknown table leaves it in doubt.
	Reused
)

// Indirect marks every term as steering the value without being part of it.
func (e Expr) Indirect() Expr {
	for i := range e {
		e[i].Indirect = true
	}
	return e
}

// Seeing lets the bare names be aliases from the select list.
func (e Expr) Seeing(lookup Lookup) Expr {
	for i := range e {
		if len(e[i].Column) == 1 {
			e[i].Lookup = lookup
		}
	}
	return e
}

// Action is what a Write does.
type Action uint8

// The actions.
const (
	Insert Action = iota
	Update
	Delete
)

// Write changes one of the query's sources.
type Write struct {
	Action Action `json:"do,omitempty"`
	// Target is the source's name or alias. Empty means the first, or in a MySQL UPDATE the one that
	// has the column.
	Target  Name     `json:"t,omitempty"`
	Columns []string `json:"cols,omitempty"`
	// Rows gives the values, by position, and sees the query's sources.
	Rows *Query `json:"q,omitempty"`
	// ByName is set where the names of Rows' columns say where they go.
	ByName bool `json:"byName,omitempty"`
	// Fixed are the columns to which PARTITION gives a constant. Rows has no place for them.
	Fixed []string `json:"fixed,omitempty"`
	// Proposed is the name by which later writes see the rows of this insert.
	Proposed        string   `json:"as,omitempty"`
	ProposedColumns []string `json:"asCols,omitempty"`
	// Defaults are the places, from 0, at which some row of an Insert says DEFAULT.
	Defaults []int `json:"defaults,omitempty"`
	// Nulls are the places, from 0, at which some row says NULL.
	Nulls []int `json:"nulls,omitempty"`
	// Merges is set on an Insert that takes the place of a row which has the same value in any unique key.
	Merges bool `json:"merges,omitempty"`
	// Truncates is set on the Delete that is a TRUNCATE.
	Truncates bool `json:"all,omitempty"`
	// Constraint is that of ON CONFLICT ON CONSTRAINT. Key lists the columns of ON CONFLICT (…), which must be unique.
	Constraint string   `json:"constraint,omitempty"`
	Key        []string `json:"key,omitempty"`
	// Partial is set where Key has a WHERE, without which no partial index serves.
	Partial bool `json:"partial,omitempty"`
	// Refreshes is set where that TRUNCATE is the refresh of a materialized view, and Concurrent where it needs a unique index.
	Refreshes  bool `json:"refresh,omitempty"`
	Concurrent bool `json:"concurrent,omitempty"`
	// Overrides is set where it may name a column that fills itself: it says OVERRIDING, or sets it to DEFAULT.
	Overrides bool `json:"overrides,omitempty"`
}

// Assign is the Write of one SET entry.
func Assign(column Name, value Expr) Write {
	return Write{Action: Update, Target: column.Qualifier(), Columns: []string{column.Last()}, Rows: &Query{Items: []Item{{Expr: value}}}}
}

// Places lists those, from 0, at which some row has a value that fits.
func Places[T any](rows [][]T, fits func(T) bool) (places []int) {
	for _, row := range rows {
		for i, value := range row {
			if fits(value) {
				places = append(places, i)
			}
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// Grouping marks the keys of a GROUP BY.
func (e Expr) Grouping() Expr {
	for i := range e {
		e[i].Groups = true
	}
	return e
}
