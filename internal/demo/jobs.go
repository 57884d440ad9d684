package demo

import (
	"context"
	"encoding/json"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"github.com/schemagate/schemagate/internal/lineage/openlineage"
)

type object = map[string]any

// job is a nightly job that makes one dataset from tables of one database.
type job struct {
	name, owner string
	// from and to are a demo database, or else an OpenLineage namespace.
	from, to, output string
	flows            []flow
}

// flow has no `to` where the column only joins or filters.
type flow struct{ table, column, to string }

var jobs = []job{
	{"load_orders", "data platform team", "shop", "warehouse", "fact_orders", []flow{
		{"orders", "id", "order_id"}, {"orders", "customer_id", "customer_id"}, {"orders", "total_cents", "amount"}, {"orders", "placed_at", "order_date"},
		{"customers", "country", "country"}, {"customers", "id", ""}, {"orders", "status", ""},
	}},
	{"roll_up_revenue", "analytics team", "warehouse", "warehouse", "daily_revenue", []flow{
		{"fact_orders", "order_date", "day"}, {"fact_orders", "country", "country"}, {"fact_orders", "amount", "revenue"}, {"fact_orders", "order_id", "orders"},
	}},
	{"score_customers", "analytics team", "warehouse", "warehouse", "customer_value", []flow{
		{"fact_orders", "customer_id", "customer_id"}, {"fact_orders", "amount", "lifetime_value"}, {"fact_orders", "order_date", "last_order"},
	}},
	{"export_revenue", "finance team", "warehouse", "s3://finance-reports", "revenue/daily.parquet", []flow{
		{"daily_revenue", "day", "day"}, {"daily_revenue", "revenue", "revenue_eur"},
	}},
}

// documentation is what the jobs say of their outputs.
var documentation = map[string]string{
	"fact_orders":   "Each order that was not cancelled, with its customer's country. Loaded every night.",
	"daily_revenue": "Summed up from fact_orders. The last three days are rebuilt every night.",
}

// addJobs sends three nights of runs, as JSON, the way a scheduler's hook would.
func (i installer) addJobs(ctx context.Context) error {
	var events []*openlineage.Event
	for night := 3; night > 0; night-- {
		for position, j := range jobs {
			runID, began := uuid.NewString(), time.Now().AddDate(0, 0, -night).Add(time.Duration(position)*10*time.Minute)
			for eventType, at := range map[string]time.Time{"START": began, "COMPLETE": began.Add(4 * time.Minute)} {
				encoded, err := json.Marshal(i.event(j, runID, eventType, at))
				if err != nil {
					return err
				}
				event, err := openlineage.Decode(encoded)
				if err != nil {
					return err
				}
				events = append(events, event)
			}
		}
	}
	return i.Lineage.Ingest(ctx, i.tenant.ID, events)
}

func (i installer) namespace(place string) string {
	if place == "shop" || place == "warehouse" {
		return "sqlite://" + filepath.ToSlash(i.file(place))
	}
	return place
}

func (i installer) event(j job, runID, eventType string, at time.Time) object {
	var inputs, filters []object
	fields, read := object{}, map[string]bool{}
	for _, f := range j.flows {
		if !read[f.table] {
			read[f.table], inputs = true, append(inputs, object{"namespace": i.namespace(j.from), "name": f.table})
		}
		input := object{"namespace": i.namespace(j.from), "name": f.table, "field": f.column}
		if f.to == "" {
			input["transformations"] = []object{{"type": "INDIRECT", "subtype": "FILTER"}}
			filters = append(filters, input)
		} else {
			fields[f.to] = object{"inputFields": []object{input}}
		}
	}
	facets := object{"columnLineage": object{"fields": fields, "dataset": filters}}
	if text := documentation[j.output]; text != "" {
		facets["documentation"] = object{"description": text}
	}
	return object{
		"eventType": eventType, "eventTime": at, "run": object{"runId": runID},
		"producer": "https://github.com/schemagate/schemagate", "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
		"job":     object{"namespace": "nightly", "name": j.name, "facets": object{"ownership": object{"owners": []object{{"name": j.owner}}}}},
		"inputs":  inputs,
		"outputs": []object{{"namespace": i.namespace(j.to), "name": j.output, "facets": facets}},
	}
}
