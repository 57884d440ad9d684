package superset

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/sqlflow"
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
	Database        databaseRef
	Columns         []column
	Metrics         []struct {
		Name       string `json:"metric_name"`
		Expression string
	}

	place    bi.Database
	columns  map[string]column
	metrics  map[string]string
	analyses map[string]*analysis
	// catalog has the dataset as a table, and is built when first needed.
	catalog sqlflow.Catalog
	// rowFilters are the clauses of its row-level security rules.
	rowFilters []string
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
	d.SQL = strings.TrimSpace(d.SQL)
	d.columns, d.metrics, d.analyses = map[string]column{}, map[string]string{}, map[string]*analysis{}
	for _, c := range d.Columns {
		d.columns[c.Name] = c
	}
	for _, metric := range d.Metrics {
		d.metrics[metric.Name] = metric.Expression
	}
	p.datasets[id] = d
	const indexBytes = 160
	p.harvest.Keep(indexBytes * (len(d.Columns) + len(d.Metrics)))
	d.place, err = p.locate(ctx, d)
	return err
}

func (d *dataset) virtual() bool { return d.SQL != "" }

var datasetMacro = regexp.MustCompile(`\{\{[^}]*?\bdataset\(\s*(?:dataset_id\s*=\s*)?(\d+)`)

func (p *pull) addDataset(d *dataset) {
	uses, from := p.harvest.NewUses(), bi.Origin{Database: d.place}
	if d.virtual() {
		from.SQL = uses.Parse(d.place.Grammar(), d.SQL)
	} else {
		from.Table = sources.TableID{Namespace: stored(d.place.Grammar(), d.Schema), Name: stored(d.place.Grammar(), d.Name)}
	}
	uses.Read(from).PassesColumns = !d.virtual()
	for _, macro := range datasetMacro.FindAllStringSubmatch(d.SQL[:min(len(d.SQL), sqlflow.MaxSize)], -1) {
		id, _ := strconv.Atoi(macro[1])
		if p.datasets[id] == nil {
			uses.Problem("dataset %d, which its SQL brings in, is deleted or hidden", id)
		} else {
			uses.Doubt(origin(asset.BIDataset, id), "its SQL brings in dataset %d, and may use any of its columns", id)
		}
	}
	// What a calculated column or a metric reads matters only to the charts that ask for it.
	onDemand := func(name string) usage { return usage{uses, d, from, bi.Column{As: name, OnDemand: true}} }
	for _, c := range d.Columns {
		onDemand(c.Name).expression(c.Expression)
	}
	for _, metric := range d.Metrics {
		onDemand("metric " + metric.Name).expression(metric.Expression)
	}
	for _, clause := range d.rowFilters {
		onDemand(rowSecurity).condition(clause)
	}
	p.harvest.Add(d.describe(asset.BIDataset, d.Name, fmt.Sprintf("%s/explore/?datasource_type=table&datasource_id=%d", p.client.URL, d.ID)), uses)
}
