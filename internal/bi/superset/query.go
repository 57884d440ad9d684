package superset

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi"
)

// queries is what Superset runs besides its charts.
type queries struct {
	rules   []rule
	reports []report
	saved   []savedQuery
}

const ruleColumns = "id,name,clause,tables.id"

// rule is a condition that Superset adds to some people's queries on its datasets.
type rule struct {
	entity
	Name, Clause string
	Tables       []struct{ ID int }
}

const reportColumns = entityColumns + "name,type,chart_id,dashboard_id"

// report sends a chart or a dashboard. One of the type Alert runs SQL first, which the list leaves out.
type report struct {
	entity
	Name, Type string
	Chart      int `json:"chart_id"`
	Dashboard  int `json:"dashboard_id"`
	SQL        string
	Database   databaseRef
}

const savedQueryColumns = "id,label,sql,catalog,schema,database.id,database.database_name,created_by.id,created_by.first_name,created_by.last_name"

type savedQuery struct {
	entity
	Label, SQL, Catalog, Schema string
	Database                    databaseRef
	Author                      person `json:"created_by"`
}

func (p *pull) listQueries(ctx context.Context, a *account) (q queries, err error) {
	if a.mayList[ruleList] {
		q.rules, err = list[rule](ctx, p.client, ruleList, ruleColumns)
	}
	if a.mayList[reportList] && err == nil {
		q.reports, err = p.listReports(ctx)
	}
	if a.mayList[savedQueryList] && err == nil {
		q.saved, err = list[savedQuery](ctx, p.client, savedQueryList, savedQueryColumns)
		if !slices.ContainsFunc(q.saved, func(s savedQuery) bool { return s.Author.ID != q.saved[0].Author.ID }) {
			p.harvest.Note("other people's saved queries are not read: Superset shows each only to its author")
		}
	}
	return q, err
}

func (p *pull) listReports(ctx context.Context) (reports []report, err error) {
	listed, err := list[report](ctx, p.client, reportList, reportColumns)
	for _, r := range listed {
		if r.Type == "Alert" {
			var reply struct{ Result report }
			err := p.client.Get(ctx, fmt.Sprintf("/api/v1/report/%d?q=(columns:!(id,sql,database.id,database.database_name),keys:!(none))", r.ID), &reply)
			if bi.Status(err) == http.StatusNotFound { // deleted meanwhile
				continue
			} else if err != nil {
				return nil, err
			}
			r.SQL, r.Database = reply.Result.SQL, reply.Result.Database
		}
		reports = append(reports, r)
	}
	return reports, err
}

func (p *pull) addQueries(q queries) {
	for _, r := range q.rules {
		p.addRule(r)
	}
	for _, r := range q.reports {
		p.addReport(r)
	}
	for _, s := range q.saved {
		uses := p.harvest.NewUses()
		if strings.TrimSpace(s.SQL) != "" {
			readSQL(uses, within(p.locateQuery(s.Database, bi.SavedQuery), s.Catalog, s.Schema), s.SQL)
		}
		s.Owners = []person{s.Author}
		p.addQuery(s.entity, bi.SavedQuery, s.Label, "/sqllab?savedQueryId=%d", uses)
	}
}

func (p *pull) addRule(r rule) {
	uses := p.harvest.NewUses()
	for _, table := range r.Tables {
		if d := p.datasets[table.ID]; d != nil {
			d.usedBy(uses).condition(r.Clause)
		} else {
			uses.Problem("dataset %d, to which it applies, is deleted or hidden", table.ID)
		}
	}
	// A rule has no page of its own. The id, which Superset ignores, keeps the addresses apart.
	p.addQuery(r.entity, bi.RowSecurityRule, r.Name, "/rowlevelsecurity/list/?id=%d", uses)
}

func (p *pull) addReport(r report) {
	uses := p.harvest.NewUses()
	if r.Chart != 0 {
		uses.Read(origin(asset.Chart, r.Chart))
	}
	if r.Dashboard != 0 {
		uses.Read(origin(asset.Dashboard, r.Dashboard))
	}
	if r.Type != "Alert" {
		p.addQuery(r.entity, bi.ReportQuery, r.Name, "/report/%d/log/", uses)
		return
	}
	if strings.TrimSpace(r.SQL) != "" {
		readSQL(uses, p.locateQuery(r.Database, bi.AlertQuery), r.SQL)
	}
	p.addQuery(r.entity, bi.AlertQuery, r.Name, "/alert/%d/log/", uses)
}

func readSQL(uses *bi.Uses, database bi.Database, sql string) {
	uses.Read(bi.Origin{Database: database, SQL: uses.Parse(database.Grammar(), sql)})
}

// addQuery takes the path of the query's page, with a verb for its id.
func (p *pull) addQuery(e entity, purpose bi.Purpose, name, page string, uses *bi.Uses) {
	item := e.describe(asset.BIQuery, name, p.client.URL+fmt.Sprintf(page, e.ID))
	// Each of Superset's lists numbers its own items.
	item.Purpose, item.ID = purpose, bi.Slug(string(purpose))+"-"+item.ID
	p.harvest.Add(item, uses)
}
