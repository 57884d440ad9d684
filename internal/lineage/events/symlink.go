package events

import (
	"bytes"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/lineage/journal"
)

// symlinksOf leads each of a dataset's names to its best one: a database's table, or else one that a
// query engine reaches, or else a catalog's table, or else its own. The name of a database's table is never led elsewhere.
func symlinksOf(body []byte) map[identity.Table]asset.DatasetID {
	var facts datasetFacts
	if !bytes.Contains(body, []byte(`"symlinks"`)) || journal.Decode(body, &facts) != nil || len(facts.Symlinks.Value) == 0 {
		return nil
	}
	names, best := []identity.Name{identity.Parse(facts.Dataset)}, facts.Dataset
	for _, link := range slices.Backward(facts.Symlinks.Value) {
		if link.Table && isJobsOwnName(link.DatasetID) {
			continue
		}
		names = append(names, identity.Parse(link.DatasetID))
		if link.Table {
			best = link.DatasetID
		}
	}
	for _, better := range []func(identity.Name) bool{isPullable, isDatabases} {
		if i := slices.IndexFunc(names, better); i >= 0 {
			best = names[i].Dataset
		}
	}
	tableOf := identity.Databases{}.Table
	links := map[identity.Table]asset.DatasetID{}
	for _, name := range names {
		if !isDatabases(name) && tableOf(name) != tableOf(identity.Parse(best)) {
			links[tableOf(name)] = best
		}
	}
	return links
}

func isPullable(name identity.Name) bool {
	return name.Dialect != "" && !name.Dialect.Traits().Driverless
}

func isDatabases(name identity.Name) bool { return name.Dialect != "" && !name.InWarehouse() }

// isJobsOwnName reports a table's name that means something only within one job. Flink SQL gives the
// one that the job declared for a topic, in the broker's namespace, or in its catalog in memory.
func isJobsOwnName(table asset.DatasetID) bool {
	scheme, _, _ := strings.Cut(table.Namespace, ":")
	return scheme == "kafka" || scheme == "flink" || scheme == "arn" && strings.Contains(table.Namespace, ":kinesis:")
}
