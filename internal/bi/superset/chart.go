package superset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi"
)

const chartColumns = entityColumns + "slice_name,viz_type,datasource_id,datasource_type,params,dashboards.id,dashboards.dashboard_title"

type chart struct {
	entity
	Name       string `json:"slice_name"`
	Type       string `json:"viz_type"`
	Dataset    int    `json:"datasource_id"`
	SourceType string `json:"datasource_type"`
	// Params is the chart's form, as JSON.
	Params     string
	Dashboards []dashboard
}

type object = map[string]any

func (p *pull) addChart(c *chart) {
	uses := &bi.Uses{}
	var form object
	unreadable := json.Unmarshal([]byte(c.Params), &form) != nil || len(form) == 0
	switch d := p.datasetOf(c); {
	case c.SourceType != "table":
		uses.Problem("it reads something other than a dataset")
		p.harvest.Gap("its chart %q reads something other than a dataset", bi.Line(c.Name))
	case d == nil:
		uses.Problem("its dataset %d is deleted or hidden", c.Dataset)
	case unreadable:
		uses.Doubt(d.usedBy(uses).from, "its settings could not be read")
	default:
		d.usedBy(uses).form(c.Type, form)
	}
	for _, id := range layers(form) {
		if p.charts[id] == nil {
			uses.Problem("chart %d, which it shows as a layer, is deleted or hidden", id)
		} else {
			uses.Read(origin(asset.Chart, id))
		}
	}
	item := c.describe(asset.Chart, c.Name, fmt.Sprintf("%s/explore/?slice_id=%d", p.client.URL, c.ID))
	item.OtherURLs = []string{fmt.Sprintf("%s/superset/slice/%d/", p.client.URL, c.ID)}
	p.harvest.Add(item, uses)
}

func (p *pull) datasetOf(c *chart) *dataset {
	if c.SourceType != "table" {
		return nil
	}
	return p.datasets[c.Dataset]
}

// layers are the other charts that a chart draws, as maps or as annotations.
func layers(form object) (ids []int) {
	values := slices.Clone(items(form["deck_slices"]))
	for _, item := range items(form["annotation_layers"]) {
		if layer, _ := item.(object); text(layer["sourceType"]) != "" && layer["sourceType"] != "NATIVE" {
			values = append(values, layer["value"])
		}
	}
	for _, value := range values {
		if id, ok := value.(float64); ok {
			ids = append(ids, int(id))
		}
	}
	return ids
}

// builtIn are the chart types whose controls are all below.
var builtIn = strings.Fields(`area bar big_number big_number_total box_plot bubble bubble_v2 bullet cal_heatmap chord compare
	country_map deck_arc deck_contour deck_geojson deck_grid deck_heatmap deck_hex deck_multi deck_path deck_polygon deck_scatter
	deck_screengrid dist_bar dual_line echarts_area echarts_timeseries echarts_timeseries_bar echarts_timeseries_line
	echarts_timeseries_scatter echarts_timeseries_smooth echarts_timeseries_step event_flow funnel gauge_chart graph_chart
	handlebars heatmap heatmap_v2 histogram histogram_v2 horizon line mapbox mixed_timeseries paired_ttest para partition pie
	pivot_table pivot_table_v2 pop_kpi radar rose sankey sankey_v2 sunburst sunburst_v2 table time_pivot time_table tree_chart
	treemap treemap_v2 waterfall word_cloud world_map`)

// control reads one value of a form's control. A list is read item by item.
func (u usage) control(key string, value any) (known bool) {
	// A mixed chart repeats controls for its second query.
	switch strings.TrimSuffix(key, "_b") {
	case "groupby", "groupbyRows", "groupbyColumns", "columns", "column", "all_columns", "all_columns_x", "all_columns_y",
		"x_axis", "series", "series_columns", "entity", "dimension", "source", "target", "source_category", "target_category",
		"id", "parent", "name", "line_column", "geojson", "js_columns", "tooltip_columns":
		u.namedOrAdHoc(value, u.column)
	case "metric", "metric_2", "metrics", "percent_metrics", "secondary_metric", "size", "x", "y", "tooltip_metrics":
		u.namedOrAdHoc(value, u.metric)
	case "timeseries_limit_metric", "series_limit_metric", "orderby":
		u.indirectly().namedOrAdHoc(value, u.indirectly().metric)
	case "granularity_sqla", "granularity":
		u.namedOrAdHoc(value, u.timeColumn)
	case "order_by_cols":
		var order []any // such as ["total", false]
		if json.Unmarshal([]byte(text(value)), &order) != nil || len(order) == 0 {
			u.doubt(u.from, "its sort order could not be read")
		} else {
			u.indirectly().namedOrAdHoc(order[0], u.indirectly().column)
		}
	case "adhoc_filters", "adhoc_custom", "filters", "extra_filters":
		u.indirectly().filter(value)
	case "where", "having":
		u.condition(text(value))
	case "mapbox_label", "point_radius":
		u.known(text(value))
	case "point_radius_fixed":
		if radius, _ := value.(object); radius["type"] == "metric" {
			u.namedOrAdHoc(radius["value"], u.metric)
		}
	case "spatial", "start_spatial", "end_spatial":
		spatial, _ := value.(object)
		for _, key := range spatialColumns[text(spatial["type"])] {
			u.namedOrAdHoc(spatial[key], u.column)
		}
	default:
		return false
	}
	return true
}

var spatialColumns = map[string][]string{"latlong": {"latCol", "lonCol"}, "delimited": {"lonlatCol"}, "geohash": {"geohashCol"}}

// idleControls keep their values in a table's form while the other query mode is on.
var idleControls = map[string][]string{
	"raw":       {"groupby", "metrics", "percent_metrics", "timeseries_limit_metric"},
	"aggregate": {"all_columns", "order_by_cols"},
}

func (u usage) form(chartType string, form object) {
	foreign := !slices.Contains(builtIn, chartType)
	if foreign {
		u.doubt(u.from, "the chart type %q is not known, and may use any column", bi.Line(chartType))
	}
	for _, key := range slices.Sorted(maps.Keys(form)) {
		if (chartType == "table" || chartType == "handlebars") && slices.Contains(idleControls[text(form["query_mode"])], key) {
			continue
		}
		for _, value := range items(form[key]) {
			if u.control(key, value) {
				continue
			}
			if adHoc, _ := value.(object); adHoc["expressionType"] != nil {
				u.adHoc(adHoc)
			} else if foreign {
				u.known(text(value))
			}
		}
	}
}

func (u usage) namedOrAdHoc(value any, named func(string)) {
	switch value := value.(type) {
	case string:
		named(value)
	case object:
		u.adHoc(value)
	}
}

// adHoc reads a metric, a column or a filter that is written in the chart.
func (u usage) adHoc(value object) {
	column, _ := value["column"].(object)
	switch name := cmp.Or(text(column["column_name"]), text(value["column_name"])); {
	case value["expressionType"] != "SIMPLE" && value["sqlExpression"] != nil:
		u.columnOrSQL(text(value["sqlExpression"]))
	case name != "":
		u.column(name)
	case value["subject"] != nil:
		u.indirectly().filter(value)
	case value["metric_name"] != nil:
		u.metric(text(value["metric_name"]))
	default:
		u.doubt(u.from, "one of its metrics or columns could not be read")
	}
}

func (u usage) columnOrSQL(sql string) {
	if _, isColumn := u.dataset.columns[sql]; isColumn {
		u.column(sql)
	} else {
		u.expression(sql)
	}
}

func (u usage) filter(value any) {
	filter, ok := value.(object)
	if !ok {
		u.doubt(u.from, "one of its filters could not be read")
		return
	}
	if filter["expressionType"] == "SQL" {
		u.condition(text(filter["sqlExpression"]))
		return
	}
	for _, subject := range []any{filter["subject"], filter["col"]} {
		if _, isMetric := u.dataset.metrics[text(subject)]; isMetric && filter["clause"] == "HAVING" {
			u.metric(text(subject))
		} else if !strings.HasPrefix(text(subject), "__time") { // __time_range and the like are no columns
			u.namedOrAdHoc(subject, u.column)
		}
	}
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

// items takes a lone value for a list of one.
func items(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}
