package dbcode

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
)

// addStaleness is for a view of an engine that holds it to the columns that it was made with.
func (c *Consumer) addStaleness(catalog Catalog, resolution *Resolution) {
	isView := c.Of == sources.Ref{Table: c.Of.Table} && c.Of.Table.Name != ""
	if !isView || !catalog.Rules().Dialect.Traits().ViewsGoStale {
		return
	}
	view, columns := catalog.Table(quoted(c.Of.Table)), resolution.Analysis.Columns
	if view == nil || !view.Complete() || len(columns) == 0 || slices.Contains(columns, sqlflow.UnknownColumns) {
		return
	}
	if !slices.EqualFunc(columns, view.Fields, func(name string, f sources.Field) bool { return strings.EqualFold(name, f.Name) }) {
		message := "its query gives other columns than it was made with, so it must be made again"
		resolution.Faults = append(resolution.Faults, Fault{Kind: use.Misplaced, Message: message, Certain: true})
	}
}
