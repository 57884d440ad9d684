package superset

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/sqlflow"
	"github.com/schemagate/schemagate/sources"
)

const datasetColumns = entityColumns + "table_name,catalog,schema,sql,main_dttm_col,always_filter_main_dttm,fetch_values_predicate," +
	"database.id,database.database_name,database.backend,columns.column_name,columns.expression,columns.is_dttm,metrics.metric_name,metrics.expression"

type dataset struct {
	entity
	Name                 string `json:"table_name"`
	Catalog, Schema, SQL string
	MainTime             string `json:"main_dttm_col"`
	AlwaysFiltersTime    bool   `json:"always_filter_main_dttm"`
	// ValuesPredicate narrows the values that a filter offers.
	ValuesPredicate string `json:"fetch_values_predicate"`
	Database        struct {
		ID      int
		Name    string `json:"database_name"`
		Backend string
	}
	Columns []column
	Metrics []struct {
		Name       string `json:"metric_name"`
		Expression string
	}

	place    lineage.BIDatabase
	columns  map[string]column
	metrics  map[string]string
	analyses map[string]*sqlflow.Analysis
}

type column struct {
	Name string `json:"column_name"`
	// Expression is set for a calculated column.
	Expression string
	IsTime     bool `json:"is_dttm"`
}

func (p *pull) readDataset(ctx context.Context, id int) (err error) {
	var reply struct{ Result dataset }
	if err := p.client.Get(ctx, fmt.Sprintf("/api/v1/dataset/%d?q=(columns:!(%s),keys:!(none))", id, datasetColumns), &reply); err != nil {
		return err
	}
	d := &reply.Result
	if d.ID != id {
		return bi.Failure(sources.ReasonOther, "its dataset %d was not understood", id)
	}
	d.columns, d.metrics, d.analyses = map[string]column{}, map[string]string{}, map[string]*sqlflow.Analysis{}
	for _, c := range d.Columns {
		d.columns[c.Name] = c
	}
	for _, metric := range d.Metrics {
		d.metrics[metric.Name] = metric.Expression
	}
	p.datasets[id] = d
	d.place, err = p.locate(ctx, d)
	return err
}

func (d *dataset) virtual() bool { return strings.TrimSpace(d.SQL) != "" }

// stored undoes SQLAlchemy's habit of giving Oracle's upper-case names in lower case.
func (d *dataset) stored(name string) string {
	if dialects[d.Database.Backend] == sources.Oracle && name == strings.ToLower(name) {
		return strings.ToUpper(name)
	}
	return name
}

var datasetMacro = regexp.MustCompile(`\{\{[^}]*?\bdataset\(\s*(?:dataset_id\s*=\s*)?(\d+)`)

func (p *pull) addDataset(d *dataset) {
	uses, from := &bi.Uses{}, bi.Origin{Database: d.place}
	if d.virtual() {
		from.SQL = sqlflow.ParseTemplate(d.place.Dialect, d.SQL)
	} else {
		from.Table = sources.TableID{Namespace: d.stored(d.Schema), Name: d.stored(d.Name)}
	}
	uses.Read(from).PassesColumns = !d.virtual()
	for _, macro := range datasetMacro.FindAllStringSubmatch(d.SQL, -1) {
		id, _ := strconv.Atoi(macro[1])
		if p.datasets[id] == nil {
			uses.Problem("dataset %d, which its SQL brings in, is deleted or hidden", id)
		} else {
			uses.Doubt(origin(asset.BIDataset, id), "its SQL brings in dataset %d, and may use any of its columns", id)
		}
	}
	// What a calculated column or a metric reads matters only to the charts that ask for it.
	onDemand := func(name, expression string) {
		if strings.TrimSpace(expression) != "" {
			usage{uses, d, from, lineage.BIColumn{As: name, OnDemand: true}}.expression(expression)
		}
	}
	for _, c := range d.Columns {
		onDemand(c.Name, c.Expression)
	}
	for _, metric := range d.Metrics {
		onDemand("metric "+metric.Name, metric.Expression)
	}
	p.harvest.Add(d.describe(asset.BIDataset, d.Name, fmt.Sprintf("%s/explore/?datasource_type=table&datasource_id=%d", p.client.URL, d.ID)), uses)
}
