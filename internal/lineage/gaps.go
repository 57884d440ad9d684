package lineage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/sources"
)

// findViewGaps says which of a site's views may read anything.
func (x *index) findViewGaps(s *site) (gaps []string) {
	for _, m := range s.members {
		if m.snapshot == nil {
			continue
		}
		var unread, unreadable []string
		for _, table := range m.snapshot.Tables() {
			if table.Kind != sources.KindView && table.Kind != sources.KindMaterializedView {
				continue
			}
			var state *viewState
			if n := x.nodeAt(spot{place: placeIn(s, table.TableID), id: table.TableID, recorded: true}); n != nil {
				state = factsOf[*viewState](n)
			}
			if state == nil {
				unread = append(unread, table.Label())
			} else if state.problem != "" {
				unreadable = append(unreadable, table.Label()+" ("+state.problem+")")
			}
		}
		if len(unread) > 0 {
			gaps = append(gaps, fmt.Sprintf("connection %q has views whose definitions no pull has read: %s", m.Name, some(unread)))
		}
		if len(unreadable) > 0 {
			gaps = append(gaps, fmt.Sprintf("connection %q has views whose sources are not known: %s", m.Name, some(unreadable)))
		}
	}
	return gaps
}

// some names the first few.
func some(names []string) string {
	const few = 5
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}

// siteGaps says what is missing or old in what is known of the databases that an impact touches.
func (g *Graph) siteGaps(touched map[*site]bool) (gaps []string) {
	for _, s := range g.x.sites.all {
		if !touched[s] {
			continue
		}
		for _, m := range s.members {
			if m.snapshot == nil {
				gaps = append(gaps, fmt.Sprintf("connection %q has never been pulled, so its tables, views and foreign keys are not known", m.Name))
			} else if m.Stale(g.now) {
				gaps = append(gaps, fmt.Sprintf("connection %q is stale: it was last read at %s", m.Name, m.Head.CheckedAt.UTC().Format(time.RFC3339)))
			}
			if u := g.x.units[pullRecord.id(m.ID)]; u != nil {
				if facts, ok := u.facts.(*pullFacts); ok {
					gaps = append(gaps, fmt.Sprintf("at the last pull of connection %q, %s", m.Name, facts.Problem))
				}
			}
		}
		gaps = append(gaps, s.viewGaps...)
	}
	return gaps
}

// tenantGaps concern every impact: a reader that we have not heard of could be reading anything.
func (g *Graph) tenantGaps(ctx context.Context) ([]string, error) {
	health, err := g.service.healthOf(ctx, g.view.Tenant.ID)
	if err != nil {
		return nil, err
	}
	var gaps []string
	for _, found := range health.producerAlerts(g.now) {
		gaps = append(gaps, found.Message)
	}
	if more := g.service.options.Gaps; more != nil {
		others, err := more(ctx, g.view, g.now)
		return slices.Concat(gaps, others), err
	}
	return gaps, nil
}
