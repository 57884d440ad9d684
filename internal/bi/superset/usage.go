package superset

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/sqlflow"
	"github.com/schemagate/schemagate/sources"
)

// usage records uses of a dataset in one role. Calculated columns and metrics are followed down to
// the columns of the dataset's table or query.
type usage struct {
	uses    *bi.Uses
	dataset *dataset
	from    bi.Origin
	// role is each use, but for its Name.
	role lineage.BIColumn
}

func (d *dataset) usedBy(uses *bi.Uses) usage {
	u := usage{uses: uses, dataset: d, from: origin(asset.BIDataset, d.ID)}
	uses.Read(u.from)
	return u
}

func (u usage) indirectly() usage {
	u.role.Indirect = true
	return u
}

func (u usage) plain(name string) {
	u.role.Name = name
	u.uses.Column(u.from, u.role)
}

// doubt spares the readers of a dataset who do not ask for what is in doubt.
func (u usage) doubt(from bi.Origin, format string, args ...any) {
	if u.role.OnDemand {
		u.uses.Problem(format, args...)
	} else {
		u.uses.Doubt(from, format, args...)
	}
}

// column takes, as Superset does, what is no column of the dataset for SQL.
func (u usage) column(name string) {
	switch c, known := u.dataset.columns[name]; {
	case name == "" || name == "__timestamp":
	case strings.TrimSpace(c.Expression) != "":
		u.expression(c.Expression)
	case known || !strings.ContainsAny(name, "()'\"`[{:|+*/=<>"):
		u.plain(name)
	default:
		u.expression(name)
	}
}

// timeColumn falls back on the dataset's main time column, as Superset does.
func (u usage) timeColumn(name string) {
	if name == "" {
		return
	}
	c, known := u.dataset.columns[name]
	if c.IsTime || u.dataset.MainTime == "" && (known || len(u.dataset.columns) == 0) {
		u.column(name)
	} else {
		u.column(u.dataset.MainTime)
	}
	if u.dataset.AlwaysFiltersTime {
		u.indirectly().column(u.dataset.MainTime)
	}
}

func (u usage) metric(name string) {
	if expression, known := u.dataset.metrics[name]; known {
		u.expression(expression)
	} else if name != "" {
		u.doubt(u.from, "it uses the metric %q, which its dataset lacks", bi.Line(name))
	}
}

// known uses the metric or the column of that name, if the dataset has one.
func (u usage) known(name string) {
	if _, isMetric := u.dataset.metrics[name]; isMetric {
		u.metric(name)
	}
	if _, isColumn := u.dataset.columns[name]; isColumn {
		u.column(name)
	}
}

// expression reads SQL that Superset pastes into a query on the dataset.
func (u usage) expression(sql string) {
	if strings.TrimSpace(sql) == "" {
		return
	}
	analysis := u.dataset.analyse(sql)
	if analysis.Problem != "" {
		u.doubt(u.from, "a SQL expression is not fully understood: %s", analysis.Problem)
	}
	for _, read := range analysis.Reads {
		if from := u.originOf(read.TableRef); read.Certain || from == u.from {
			u.uses.Read(from)
		} else {
			u.doubt(from, "a subquery may use any column of %s", bi.Line(read.String()))
		}
	}
	for _, flow := range analysis.Flows {
		use := u
		use.from, use.role.Indirect = u.originOf(flow.From), u.role.Indirect || !flow.Direct
		use.plain(flow.FromField)
	}
}

// condition is expression for what is true or false, which T-SQL takes for no value.
func (u usage) condition(sql string) {
	if strings.TrimSpace(sql) != "" {
		u.indirectly().expression("case when (\n" + sql + "\n) then 1 end")
	}
}

// originOf tells the dataset from the tables of subqueries.
func (u usage) originOf(table *sqlflow.TableRef) bi.Origin {
	name := table.Name
	if len(name) == 1 && strings.EqualFold(name[0].Text, u.dataset.alias()) {
		return u.from
	}
	from := bi.Origin{Database: u.dataset.place, Table: sources.TableID{Name: name[len(name)-1].Text}}
	if len(name) > 1 {
		from.Table.Namespace = name[len(name)-2].Text
	}
	if len(name) > 2 {
		from.Database.Database = name[len(name)-3].Text
	}
	return from
}

// alias is what Superset's queries call the dataset.
func (d *dataset) alias() string {
	if d.virtual() {
		return "virtual_table"
	}
	return cmp.Or(d.Name, "dataset")
}

var metricMacro = regexp.MustCompile(`\{\{\s*metric\(\s*['"]([^'"]+)['"]\s*\)\s*\}\}`)

// analyse remembers its answers, since many charts share one metric.
func (d *dataset) analyse(expression string) *sqlflow.Analysis {
	if known := d.analyses[expression]; known != nil {
		return known
	}
	const maxMacros = 50 // Metrics may refer to each other in a circle.
	sql, expanded := expression, 0
	for before := -1; expanded > before; {
		before = expanded
		sql = metricMacro.ReplaceAllStringFunc(sql, func(macro string) string {
			metric, known := d.metrics[metricMacro.FindStringSubmatch(macro)[1]]
			if !known || expanded == maxMacros || len(metric) > sqlflow.MaxSize/maxMacros {
				return macro
			}
			expanded++
			return "(" + metric + "\n)"
		})
	}
	script := sqlflow.ParseTemplate(d.place.Dialect, "select (\n"+sql+"\n) as result from "+bi.Quote(d.place.Dialect, d.alias()))
	// The dataset's list of columns may be out of date, so it only settles what the text leaves open.
	analysis := script.Resolve(nil)
	if analysis.Problem != "" {
		if settled := script.Resolve(bi.Tables(map[string][]string{d.alias(): slices.Sorted(maps.Keys(d.columns))})); settled.Problem == "" {
			analysis = settled
		}
	}
	d.analyses[expression] = &analysis
	return &analysis
}
