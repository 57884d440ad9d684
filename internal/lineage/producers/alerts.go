package producers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/schemagate/schemagate/internal/alert"
	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/schedule"
)

// findings is what a tenant's alerts follow from, at one revision. It is small, and outlives the
// graph, so that asking for the alerts of many idle tenants loads none.
type findings struct {
	revision  int64
	producers []StoredProducer
	missing   []alert.Alert
	stale     atomic.Pointer[staleAlerts]
}

type staleAlerts struct {
	shape  [sha256.Size]byte
	notes  int64
	alerts []alert.Alert
}

func (s *Health) healthOf(ctx context.Context, tenantID string) (*findings, error) {
	head, err := s.journal.LineageHead(ctx, tenantID)
	if err != nil || head.Revision == 0 {
		return &findings{}, err
	}
	if known, ok := s.findings.GetIfPresent(tenantID); ok && known.revision == head.Revision {
		return known, nil
	}
	h := &findings{revision: head.Revision}
	if h.producers, err = s.store.Producers(ctx, tenantID); err != nil {
		return nil, err
	}
	counts, err := s.store.RunCounts(ctx, tenantID)
	if err != nil {
		return nil, err
	}
	for _, count := range counts {
		// Events that came after the count may have made up for it.
		producer := producerOf(h.producers, count.Namespace)
		result, err := s.reconcile(ctx, tenantID, producer, count)
		if err != nil {
			return nil, err
		}
		if !result.WithinThreshold {
			h.missing = append(h.missing, alert.Alert{Kind: alert.MissingRuns, Subject: count.Namespace, Owner: producer.Owner, Message: result.describe(count)})
		}
	}
	s.findings.Set(tenantID, h)
	return h, nil
}

func (h *findings) producerAlerts(now time.Time) []alert.Alert {
	alerts := slices.Clone(h.missing)
	for _, p := range h.producers {
		if last := cmp.Or(p.HeardAt, p.CreatedAt); p.MaxSilence > 0 && now.Sub(last) > p.MaxSilence {
			message := fmt.Sprintf("producer %q has sent no event since %s; it may be silent for %s", p.Namespace, last.Format(time.RFC3339), schedule.FormatDuration(p.MaxSilence))
			alerts = append(alerts, alert.Alert{Kind: alert.SilentProducer, Subject: p.Namespace, Owner: p.Owner, Message: message})
		}
	}
	return alerts
}

// Alerts is an [alert.Detector] of STALE_LINEAGE, MISSING_RUNS and SILENT_PRODUCER.
func (s *Health) Alerts(ctx context.Context, view *catalog.View, now time.Time) ([]alert.Alert, error) {
	h, err := s.healthOf(ctx, view.Tenant.ID)
	if err != nil || h.revision == 0 {
		return nil, err
	}
	stale := h.stale.Load()
	if stale == nil || stale.shape != view.Shape || stale.notes != view.Tenant.NotesRevision {
		g, err := s.graphs.Graph(ctx, view)
		if err != nil {
			return nil, err
		}
		stale = &staleAlerts{view.Shape, view.Tenant.NotesRevision, findStale(g, view)}
		h.stale.Store(stale)
	}
	return append(h.producerAlerts(now), stale.alerts...), nil
}

func findStale(g *lineage.Graph, view *catalog.View) (alerts []alert.Alert) {
	g.StaleJobs(func(job *lineage.Job, fields []string) {
		subject := job.Namespace + "/" + job.Name
		message := fmt.Sprintf("the lineage of job %q names what the latest version lacks: %s", subject, lineage.Some(fields))
		alerts = append(alerts, alert.Alert{Kind: alert.StaleLineage, Subject: subject, Owner: view.Owner(job, nil), Message: message, URN: job.URN()})
	})
	g.FaultyCode(func(code asset.Asset, label string, faults []string) {
		connection := catalog.SnapshotOf(code).Connection.Name
		message := fmt.Sprintf("%s of connection %q fails as it stands: %s", label, connection, lineage.Some(faults))
		alerts = append(alerts, alert.Alert{Kind: alert.StaleLineage, Subject: connection + "/" + label, Owner: view.Owner(code, nil), Message: message, URN: code.URN()})
	})
	return alerts
}
