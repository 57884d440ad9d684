package config

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/schemagate/schemagate/internal/lineage/producers"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
)

// WritePlan prints for each tenant a table of its sources: cadence, next run, coverage and owner.
func (f *File) WritePlan(w io.Writer, now time.Time) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if len(f.tenants) == 0 {
		fmt.Fprintln(table, "The file declares no tenants.")
	}
	for i, t := range f.tenants {
		if i > 0 {
			fmt.Fprintln(table)
		}
		t.writePlan(table, now)
	}
	return table.Flush()
}

func (t *tenant) writePlan(w io.Writer, now time.Time) {
	fmt.Fprintln(w, "Tenant", t.slug)
	if len(t.connections)+len(t.biSources)+len(t.producers) > 0 {
		fmt.Fprintln(w, "  SOURCE\tKIND\tCADENCE\tNEXT RUN\tCOVERAGE\tOWNER")
	}
	row := func(name, kind string, plan *schedule.Plan, coverage, owner string) {
		next := "-"
		if plan.Scheduled() {
			next = plan.Next(now).Format("2006-01-02 15:04 MST")
		}
		fmt.Fprintf(w, "  %s\t%s\t%s\t%s\t%s\t%s\n", name, strings.ToLower(kind), describeCadence(plan), next, coverage, cmp.Or(owner, "-"))
	}
	for _, name := range slices.Sorted(maps.Keys(t.connections)) {
		c := t.connections[name]
		row(name, string(c.Dialect), c.Pull, describeCoverage(c.Coverage), c.Owner)
	}
	for _, name := range slices.Sorted(maps.Keys(t.biSources)) {
		source := t.biSources[name]
		row(name, string(source.Tool), source.Pull, "all dashboards", source.Owner)
	}
	for _, producer := range t.producers {
		var plan *schedule.Plan
		if producer.Count != nil {
			plan = &schedule.Plan{Schedule: producer.Count.Schedule, Timezone: producer.Count.Timezone}
		}
		row(producer.Namespace, "producer", plan, describeLimits(producer), producer.Owner)
	}
	for _, rule := range t.assignments {
		writeRule(w, rule)
	}
	var names []string
	for _, webhook := range t.webhooks {
		names = append(names, webhook.Name)
	}
	fmt.Fprintln(w, "  Alerts go to:", cmp.Or(strings.Join(names, ", "), "no webhook"))
}

func describeCadence(plan *schedule.Plan) string {
	if !plan.Scheduled() {
		return "never"
	}
	cadence := strings.TrimPrefix(plan.Schedule, "@")
	if plan.Window != "" {
		cadence += ", within " + plan.Window
	}
	if len(plan.After) > 0 {
		cadence += ", after " + strings.Join(plan.After, " and ")
	}
	return strings.Join(strings.Fields(cadence), " ")
}

func describeCoverage(coverage sources.Coverage) string {
	covered := cmp.Or(strings.Join(coverage.Include, ", "), "all tables")
	if len(coverage.Exclude) > 0 {
		covered += " except " + strings.Join(coverage.Exclude, ", ")
	}
	return covered
}

func describeLimits(producer producers.Producer) string {
	limits := fmt.Sprintf("may miss %.4g%% of runs", 100**cmp.Or(producer.Threshold, new(producers.DefaultThreshold)))
	if producer.MaxSilence > 0 {
		limits += ", be silent " + schedule.FormatDuration(producer.MaxSilence)
	}
	return limits
}
