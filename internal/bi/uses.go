package bi

import (
	"fmt"

	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/sqlflow"
	"github.com/schemagate/schemagate/sources"
)

// Origin is what an asset reads from: a Table or SQL on a Database, or another Asset.
type Origin struct {
	Database lineage.BIDatabase
	Table    sources.TableID
	SQL      *sqlflow.Script
	Asset    lineage.BIRef
}

// Uses gathers what one asset reads, each thing once. The zero value is ready.
type Uses struct {
	reads    []lineage.BIRead
	index    map[Origin]int
	columns  map[originColumn]bool
	problems map[string]bool
}

type originColumn struct {
	Origin
	lineage.BIColumn
}

const maxProblems = 5

// Read records that the origin is read. The result is good until the next call.
func (u *Uses) Read(origin Origin) *lineage.BIRead {
	i, known := u.index[origin]
	if !known {
		if u.index == nil {
			u.index, u.columns = map[Origin]int{}, map[originColumn]bool{}
		}
		i, u.index[origin] = len(u.reads), len(u.reads)
		u.reads = append(u.reads, lineage.BIRead{Database: origin.Database, Table: origin.Table, SQL: origin.SQL, Asset: origin.Asset})
	}
	return &u.reads[i]
}

// Column records the use of one of the origin's columns.
func (u *Uses) Column(origin Origin, column lineage.BIColumn) {
	if read, key := u.Read(origin), (originColumn{origin, column}); column.Name != "" && !u.columns[key] {
		u.columns[key], read.Columns = true, append(read.Columns, column)
	}
}

// Problem records why the uses are incomplete. It must quote no SQL and no value.
func (u *Uses) Problem(format string, args ...any) {
	if u.problems == nil {
		u.problems = map[string]bool{}
	}
	if len(u.problems) < maxProblems {
		u.problems[fmt.Sprintf(format, args...)] = true
	}
}

// Doubt is Problem where any column of the origin may be used.
func (u *Uses) Doubt(origin Origin, format string, args ...any) {
	u.Read(origin).Uncertain = true
	u.Problem(format, args...)
}
