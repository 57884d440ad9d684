package flat

import (
	"testing"

	"github.com/schemagate/schemagate/sources"
)

func TestTablesStopGrowingAtTheLimit(t *testing.T) {
	var tables Tables[int]
	tables.Grow(maxGathered)
	for range maxGathered {
		tables.Add(0, sources.Table{})
	}
	if err := tables.Err(); err != nil {
		t.Fatalf("at the limit: %v", err)
	}
	for range 10 {
		tables.Add(0, sources.Table{})
	}
	if tables.Err() == nil || len(tables.List()) > maxGathered+1 {
		t.Errorf("past the limit: error %v, %d tables", tables.Err(), len(tables.List()))
	}
}
