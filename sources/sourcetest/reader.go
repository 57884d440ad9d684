package sourcetest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/sources"
)

// Reader reads one database through an Engine without a cache, and ends the test on a failure.
type Reader struct {
	Driver sources.Driver
	Config sources.Config
}

// Engine is an Engine that has the one driver.
func (r Reader) Engine() *sources.Engine {
	return sources.NewEngine(sources.Options{Drivers: []sources.Driver{r.Driver}})
}

// Read reads every table.
func (r Reader) Read(t testing.TB) *sources.Snapshot {
	t.Helper()
	return r.Select(t, sources.Selection{})
}

// Select reads the selected tables.
func (r Reader) Select(t testing.TB, selection sources.Selection) *sources.Snapshot {
	t.Helper()
	snapshot, err := r.Engine().DiscoverTables(t.Context(), sources.Source{Config: r.Config}, selection)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

// Describe tests the connection.
func (r Reader) Describe(t testing.TB) sources.ServerInfo {
	t.Helper()
	info, err := r.Engine().Test(t.Context(), sources.Source{Config: r.Config})
	if err != nil {
		t.Fatal(err)
	}
	return info
}

// Use runs a session.
func (r Reader) Use(t testing.TB, use func(context.Context, sources.Conn) error) {
	t.Helper()
	if err := r.Engine().Session(t.Context(), sources.Source{Config: r.Config}, use); err != nil {
		t.Fatal(err)
	}
}

// Fails checks that a connection test fails for the given reason.
func (r Reader) Fails(t testing.TB, want sources.FailureReason) {
	t.Helper()
	_, err := r.Engine().Test(t.Context(), sources.Source{Config: r.Config})
	WantFailure(t, err, r.Config, want)
}

// WantFailure checks that err is a Failure for one of the reasons, and that it tells neither the
// password nor the address.
func WantFailure(t testing.TB, err error, config sources.Config, reasons ...sources.FailureReason) {
	t.Helper()
	failure, ok := errors.AsType[*sources.Failure](err)
	if !ok || !slices.Contains(reasons, failure.Reason) {
		t.Fatalf("got %#v, want a failure for %v", err, reasons)
	}
	for _, private := range []string{string(config.Password), config.Host} {
		if private != "" && strings.Contains(failure.Error(), private) {
			t.Errorf("%q tells %q", failure, private)
		}
	}
}

// Labels lists a snapshot's tables, sorted.
func Labels(snapshot *sources.Snapshot) []string {
	var labels []string
	for _, table := range snapshot.Tables() {
		labels = append(labels, table.Label())
	}
	return labels
}

// Columns shows a table's fields as "name type, name type not null".
func Columns(table *sources.Table) string {
	if table == nil {
		return "no such table"
	}
	columns := make([]string, len(table.Fields))
	for i, field := range table.Fields {
		if columns[i] = field.Name + " " + field.Type; !field.Nullable {
			columns[i] += " not null"
		}
	}
	return strings.Join(columns, ", ")
}
