// Package superset reads Apache Superset's dashboards, charts and datasets through its REST API.
package superset

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/sources"
)

// Reader implements [bi.Reader].
type Reader struct{}

// Test also tries each list that a pull reads.
func (Reader) Test(ctx context.Context, client *bi.Client) (info sources.ServerInfo, err error) {
	account, err := signIn(ctx, client)
	if err != nil {
		return info, err
	}
	for _, resource := range resources {
		if _, err := getPage[entity](ctx, client, resource, "id", 0); err != nil {
			return info, err
		}
	}
	if account.seesOnlySome() {
		return info, bi.Failure(sources.ReasonPermission, "all_datasource_access, without which Superset hides datasets and their charts")
	}
	// No dataset has this id, so the right alone decides between 403 and 404.
	if _, err := client.Download(ctx, "/api/v1/dataset/export/?q=!(0)"); bi.Status(err) == http.StatusForbidden {
		return info, bi.Failure(sources.ReasonPermission, "can_export on Dataset, without which Superset hides where its databases are")
	}
	var build struct{ Version string }
	_ = client.Get(ctx, "/static/version_info.json", &build) // Not every build has it.
	return sources.ServerInfo{Version: bi.Line(build.Version), ExcessPrivileges: account.excess()}, nil
}

// pull is one reading of a Superset.
type pull struct {
	client    *bi.Client
	harvest   *bi.Harvest
	databases map[int]lineage.BIDatabase
	datasets  map[int]*dataset
	charts    map[int]*chart
}

// Read lists each kind before the one that it refers to, so that what is created meanwhile leaves no loose end.
func (Reader) Read(ctx context.Context, client *bi.Client, harvest *bi.Harvest) error {
	account, err := signIn(ctx, client)
	if err != nil {
		return err
	}
	dashboards, err := list[dashboard](ctx, client, "dashboard", dashboardColumns)
	if err != nil {
		return err
	}
	charts, err := list[chart](ctx, client, "chart", chartColumns)
	if err != nil {
		return err
	}
	p := &pull{client: client, harvest: harvest, databases: map[int]lineage.BIDatabase{}, datasets: map[int]*dataset{}, charts: map[int]*chart{}}
	if err := p.readDatasets(ctx); err != nil {
		return err
	}
	if account.seesOnlySome() {
		harvest.Gap("its account lacks all_datasource_access, so datasets and their charts may be hidden")
	} else if account.Roles == nil && len(p.datasets) == 0 {
		harvest.Gap("its account sees no dataset, and may lack all_datasource_access")
	}
	for i := range charts {
		p.charts[charts[i].ID] = &charts[i]
	}
	for i := range charts {
		if err := bi.Expired(ctx); err != nil {
			return err
		}
		p.addChart(&charts[i])
	}
	return p.addDashboards(ctx, dashboards, charts)
}

func (p *pull) readDatasets(ctx context.Context) error {
	listed, err := list[entity](ctx, p.client, "dataset", "id")
	if err != nil {
		return err
	}
	for _, item := range listed {
		if err := p.readDataset(ctx, item.ID); err != nil && bi.Status(err) != http.StatusNotFound { // deleted meanwhile
			return err
		}
	}
	for _, item := range listed {
		if d := p.datasets[item.ID]; d != nil && ctx.Err() == nil {
			p.addDataset(d)
		}
	}
	return bi.Expired(ctx)
}

// entity is what dashboards, charts and datasets have in common.
type entity struct {
	ID     int
	Owners []struct {
		First string `json:"first_name"`
		Last  string `json:"last_name"`
	}
}

const entityColumns = "id,owners.first_name,owners.last_name,"

func (e entity) key() int { return e.ID }

func (e entity) describe(kind asset.Kind, name, url string) lineage.BIAsset {
	var owners []string
	for _, owner := range e.Owners {
		owners = append(owners, strings.TrimSpace(owner.First+" "+owner.Last))
	}
	slices.Sort(owners)
	return lineage.BIAsset{BIRef: origin(kind, e.ID).Asset, Name: name, URL: url, Owner: strings.Join(owners, ", ")}
}

func origin(kind asset.Kind, id int) bi.Origin {
	return bi.Origin{Asset: lineage.BIRef{Kind: kind, ID: strconv.Itoa(id)}}
}

func byKey[T interface{ key() int }](a, b T) int { return cmp.Compare(a.key(), b.key()) }
