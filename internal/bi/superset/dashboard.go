package superset

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi"
)

const dashboardColumns = entityColumns + "dashboard_title,slug,json_metadata"

type dashboard struct {
	entity
	Title    string `json:"dashboard_title"`
	Slug     string
	Metadata string `json:"json_metadata"`

	// hidden is set for one that is known only from its charts.
	hidden bool
}

type nativeFilter struct {
	Targets []struct {
		DatasetID json.Number
		Column    struct{ Name string }
	}
	Scope      struct{ Excluded []int }
	Prefilters []any  `json:"adhoc_filters"`
	TimeColumn string `json:"granularity_sqla"`
	SortMetric string
}

// addDashboards also adds those that only charts name: Superset lists a draft to its owners and to admins alone.
func (p *pull) addDashboards(listed []dashboard, charts []chart) {
	dashboards, shown := map[int]dashboard{}, map[int][]*chart{}
	for i, c := range charts {
		for _, d := range c.Dashboards {
			d.hidden = true
			dashboards[d.ID], shown[d.ID] = d, append(shown[d.ID], &charts[i])
		}
	}
	for _, d := range listed {
		dashboards[d.ID] = d
	}
	for _, d := range slices.SortedFunc(maps.Values(dashboards), byKey) {
		p.addDashboard(d, shown[d.ID])
	}
}

func (p *pull) addDashboard(d dashboard, charts []*chart) {
	uses := &bi.Uses{}
	for _, c := range charts {
		uses.Read(origin(asset.Chart, c.ID))
	}
	var metadata struct {
		Filters []nativeFilter `json:"native_filter_configuration"`
	}
	if d.hidden {
		uses.Problem("it is a draft or closed to the account, so its own filters are not known")
	} else if d.Metadata != "" && json.Unmarshal([]byte(d.Metadata), &metadata) != nil {
		const problem = "its filters could not be read"
		uses.Problem(problem)
		for _, c := range charts {
			if dataset := p.datasetOf(c); dataset != nil {
				uses.Doubt(dataset.usedBy(uses).from, problem)
			}
		}
	}
	for _, filter := range metadata.Filters {
		p.useFilter(uses, filter, charts)
	}
	item := d.describe(asset.Dashboard, d.Title, fmt.Sprintf("%s/superset/dashboard/%d/", p.client.URL, d.ID))
	if d.Slug != "" {
		item.OtherURLs = []string{p.client.URL + "/superset/dashboard/" + url.PathEscape(bi.Line(d.Slug)) + "/"}
	}
	p.harvest.Add(item, uses)
}

func (p *pull) useFilter(uses *bi.Uses, filter nativeFilter, charts []*chart) {
	for _, target := range filter.Targets {
		id, _ := target.DatasetID.Int64()
		if d := p.datasets[int(id)]; d != nil {
			u := d.usedBy(uses).indirectly()
			u.column(target.Column.Name)
			u.metric(filter.SortMetric)
			u.timeColumn(filter.TimeColumn)
			u.condition(d.ValuesPredicate)
			for _, prefilter := range filter.Prefilters {
				u.filter(prefilter)
			}
		} else if id != 0 {
			uses.Problem("dataset %d, which one of its filters reads, is deleted or hidden", id)
		}
		// A filter applies by name to each chart in its scope, whatever that chart's dataset.
		for _, c := range charts {
			if d := p.datasetOf(c); d != nil && d.columns[target.Column.Name].Name != "" && !slices.Contains(filter.Scope.Excluded, c.ID) {
				d.usedBy(uses).indirectly().column(target.Column.Name)
			}
		}
	}
}
