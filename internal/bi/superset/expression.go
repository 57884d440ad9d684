package superset

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/sqlflow"
)

// analysis is what a SQL expression on a dataset reads.
type analysis struct {
	sqlflow.Analysis
	// cutShort is set where a limit left some of the SQL unread.
	cutShort bool
}

// alias is what Superset's queries call the dataset.
func (d *dataset) alias() string {
	if d.virtual() {
		return "virtual_table"
	}
	return cmp.Or(d.Name, "dataset")
}

// analyse remembers its answers, since many charts share one metric.
func (u usage) analyse(expression string) *analysis {
	d, harvest := u.dataset, u.uses.Harvest
	if known := d.analyses[expression]; known != nil {
		return known
	}
	sql, whole := u.expandMetrics(expression)
	grammar := d.place.Grammar()
	sql = "select (\n" + sql + "\n) as result from " + grammar.Traits().Quote(stored(grammar, d.alias()))
	script := u.uses.Parse(grammar, sql)
	found := &analysis{harvest.Resolve(script, nil), !whole || script.Clipped()}
	// The dataset's list of columns may be out of date, so it only settles what the text leaves open.
	if found.Problem != "" {
		if settled := harvest.Resolve(script, u.catalog()); settled.Problem == "" {
			found.Analysis = settled
		}
	}
	const analysisBytes, flowBytes = 512, 128
	harvest.Keep(analysisBytes + len(expression) + len(sql) + flowBytes*(len(found.Reads)+len(found.Flows)))
	d.analyses[expression] = found
	return found
}

func (u usage) catalog() sqlflow.Catalog {
	const fieldBytes = 256
	d := u.dataset
	if d.catalog == nil && u.uses.Harvest.Keep(fieldBytes*len(d.columns)) {
		d.catalog = bi.Tables(map[string][]string{d.alias(): slices.Sorted(maps.Keys(d.columns))})
	}
	return d.catalog
}

var metricMacro = regexp.MustCompile(`\{\{\s*metric\(\s*['"]([^'"]+)['"]\s*\)\s*\}\}`)

// expandMetrics is not whole where it left a metric out altogether.
func (u usage) expandMetrics(expression string) (sql string, whole bool) {
	const maxMacros = 50 // Metrics may refer to each other in a circle.
	sql, whole = expression, true
	seen := map[string]bool{}
	for before, expanded := -1, 0; expanded > before && len(sql) <= sqlflow.MaxSize && u.worthReading(sql); {
		before = expanded
		sql = metricMacro.ReplaceAllStringFunc(sql, func(macro string) string {
			name := metricMacro.FindStringSubmatch(macro)[1]
			metric, known := u.dataset.metrics[name]
			if !known {
				return macro
			}
			if expanded == maxMacros || len(metric) > sqlflow.MaxSize/maxMacros {
				whole = whole && seen[name]
				return macro
			}
			expanded++
			seen[name] = true
			return "(" + metric + "\n)"
		})
	}
	return sql, whole
}
