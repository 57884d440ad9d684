// Package dbcode says what the code inside a database depends on: its views, routines, triggers,
// policies and expressions. Impact and the check of a migration both go by it.
package dbcode

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// The answers, which are described where they are made.
type (
	Resolution = sqlflow.Resolution
	Use        = use.Use
	Reason     = use.Reason
	Fault      = use.Fault
)

// The reasons.
const (
	Reads        = use.Reads
	Writes       = use.Writes
	Refers       = use.Refers
	Calls        = use.Calls
	ComputedFrom = use.ComputedFrom
)

// Consumer is code without its literals. Its JSON form is stored. With a Script alone, it is a job's or an application's SQL.
type Consumer struct {
	// Of is an object, or the table that is a view.
	Of     sources.Ref     `json:"of"`
	Script *sqlflow.Script `json:"script,omitempty"`
	// Bound, Named and Problem are as in [sources.Code].
	Bound   []sources.Ref `json:"bound,omitempty"`
	Named   []sources.Ref `json:"named,omitempty"`
	Problem string        `json:"problem,omitempty"`
	// Assumed are uses of tables that its text may have in a part that is missing or was not parsed.
	Assumed []Use `json:"assumed,omitempty"`
}

// Reduce takes the literals out of code. Of their words it keeps those that the catalog knows.
// Code of a table is a view's, and code of nothing is a plain script.
func Reduce(catalog Catalog, code sources.Code) *Consumer {
	c := &Consumer{Of: code.Of, Bound: code.Bound, Named: code.Named, Problem: code.Problem}
	parse := sqlflow.ParseExpressions
	switch kind := code.Of.Object.Kind; {
	case strings.TrimSpace(code.SQL) == "":
		return c
	case kind == object.Routines.Name, kind == object.Triggers.Name:
		parse = sqlflow.ParseRoutine
	case kind == "" && code.Of.Table.Name == "":
		parse = sqlflow.ParseStatements
	case kind == "" && code.Of.Field == "":
		parse = sqlflow.ParseView
	}
	c.Script = parse(catalog.Rules().Dialect, code.SQL, catalog.Knows)
	return c
}

// ReduceView is Reduce for a view.
func ReduceView(catalog Catalog, view sources.ViewDefinition) *Consumer {
	code := sources.Code{Of: sources.Ref{Table: view.View}, SQL: view.SQL, Problem: view.Problem}
	record := slices.DeleteFunc(slices.Clone(view.Dependencies), func(ref sources.Ref) bool { return ref.Table == view.View })
	for _, id := range view.Objects {
		record = append(record, sources.Ref{Object: id})
	}
	if catalog.Rules().Dialect.Traits().ViewsBindByID {
		code.Bound = record
	} else {
		code.Named = record
	}
	if view.FieldsRecorded {
		code.Problem = "" // The record says all that it uses.
	}
	return Reduce(catalog, code)
}

// Words lists, sorted and in lower case, every name that the consumer or the engine's record of it
// holds. A trigger also depends on the words of its routine.
func (c *Consumer) Words() []string {
	var words []string
	if c.Script != nil {
		words = c.Script.Words()
	}
	refs := slices.Concat(c.Bound, c.Named, []sources.Ref{c.Of})
	for _, u := range c.Assumed {
		refs = append(refs, u.Ref)
	}
	for _, ref := range refs {
		name, _, _ := strings.Cut(ref.Object.Name, "(")
		for _, word := range []string{ref.Table.Namespace, ref.Table.Name, ref.Field, ref.Object.Namespace, name} {
			if word != "" {
				words = append(words, strings.ToLower(word))
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// Resolve takes afford as [sqlflow.Script.ResolveWithin] does, or nil. A trigger's uses include its
// routine's of the row, and its faults all of its routine's.
func (c *Consumer) Resolve(catalog Catalog, afford func(work int) bool) (resolution Resolution) {
	if afford == nil {
		afford = func(int) bool { return true }
	}
	if c.Script != nil {
		resolution = c.Script.ResolveCode(c.Of, c.Bound, catalog, func(routine sources.ObjectID) *sqlflow.Script {
			if body := catalog.Body(routine); body != nil {
				return body.Script
			}
			return nil
		}, afford)
	}
	if c.Problem != "" {
		resolution.Problem = c.Problem
	}
	c.followRewrites(catalog, &resolution)
	c.addStaleness(catalog, &resolution)
	c.addBound(&resolution)
	c.addNamed(&resolution)
	for _, u := range c.Assumed {
		if catalog.Table(quoted(u.Table)) != nil {
			resolution.Uses = append(resolution.Uses, u)
		}
	}
	return resolution
}

func quoted(id sources.TableID) []sources.Identifier {
	name := []sources.Identifier{{Text: id.Namespace, Quoted: true}, {Text: id.Name, Quoted: true}}
	if id.Namespace == "" {
		return name[1:]
	}
	return name
}
