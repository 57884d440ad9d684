package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage/events"
	"github.com/schemagate/schemagate/internal/lineage/openlineage"
)

// upgradeLineage rewrites what the first format stored of events, which SQL alone cannot: names may
// hold credentials, and ids derive from names. It works in small transactions that may be repeated,
// so a start that is cut short, or several at once, do no harm.
func (s *Store) upgradeLineage(ctx context.Context) error {
	tenants, err := queryAll(ctx, s, scanValue[string], `select tenant_id from lineage_upgrades`)
	if err != nil || len(tenants) == 0 {
		return err
	}
	s.logger.InfoContext(ctx, "upgrading the stored lineage", "tenants", len(tenants))
	for _, tenantID := range tenants {
		for _, step := range []upgradeStep{s.upgradeRecords, s.upgradeRuns, s.upgradeNotes, s.upgradeMessages} {
			if err := s.repeat(ctx, tenantID, step); err != nil {
				return err
			}
		}
	}
	if s.pool == nil {
		// Free pages and the log still hold what was there before.
		if _, err := s.writer.ExecContext(ctx, `vacuum; pragma wal_checkpoint(truncate)`); err != nil {
			s.logger.WarnContext(ctx, "the store's file could not be rewritten, so its free pages may hold credentials; the next start tries again", "error", err)
			return nil
		}
	}
	return s.exec(ctx, `delete from lineage_upgrades`)
}

// upgradeStep does the rows after a key, or some of them. It returns the last key, or none once it is done.
type upgradeStep func(ctx context.Context, tenantID, after string) (last string, err error)

func (s *Store) repeat(ctx context.Context, tenantID string, step upgradeStep) error {
	for after := ""; ; {
		err := s.withLineageLock(ctx, tenantID, func(ctx context.Context) (err error) {
			after, err = step(ctx, tenantID, after)
			return err
		})
		if err != nil || after == "" {
			return err
		}
	}
}

var errPageFull = errors.New("the page is full")

// queryPage reads rows after an id, until they are many or large.
func queryPage[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), size func(*T) int64, query, tenantID, after string) (page []T, err error) {
	room := int64(8 << 20)
	err = s.queryEach(ctx, func(rows *sql.Rows) error {
		if room < 0 {
			return errPageFull
		}
		row, err := scan(rows)
		page, room = append(page, row), room-size(&row)
		return err
	}, query+` id > $2 order by id limit 1000`, tenantID, after)
	if errors.Is(err, errPageFull) {
		return page, nil
	}
	return page, err
}

func (s *Store) upgradeRecords(ctx context.Context, tenantID, after string) (string, error) {
	page, err := queryPage(ctx, s, scanRecord, recordSize, selectRecords, tenantID, after)
	if err != nil || len(page) == 0 {
		return "", err
	}
	renamed, err := events.UpgradeRecords(ctx, s, tenantID, page)
	if err != nil {
		return "", err
	}
	var rows [][]any
	for job, name := range renamed {
		rows = append(rows, []any{tenantID, job, asJSON{name}})
	}
	return page[len(page)-1].ID, s.insertAll(ctx, `insert into lineage_renames (tenant_id, job, name)`, `on conflict do nothing`, rows)
}

func (s *Store) upgradeRuns(ctx context.Context, tenantID, after string) (string, error) {
	newNames := map[string]asset.JobID{}
	page, err := queryPage(ctx, s, func(rows *sql.Rows) (r events.StoredRun, err error) {
		var name asset.JobID
		err = rows.Scan(&r.ID, &r.RunID, &r.Job, &r.Namespace, asMicros{&r.BeganAt}, asMicros{&r.ReceivedAt}, &r.Body, asJSON{&name})
		newNames[r.Job] = name
		return r, err
	}, runSize, `select id, run_id, job, namespace, began_at, received_at, body,
		(select name from lineage_renames where tenant_id = $1 and job = lineage_runs.job) from lineage_runs where tenant_id = $1 and`, tenantID, after)
	if err != nil || len(page) == 0 {
		return "", err
	}
	for _, row := range page {
		upgraded, changed := events.UpgradeRun(row, newNames[row.Job])
		if !changed {
			continue
		}
		if err := s.deleteRuns(ctx, tenantID, []string{row.ID}); err != nil {
			return "", err
		}
		if err := s.PutRuns(ctx, tenantID, []events.StoredRun{upgraded}); err != nil {
			return "", err
		}
	}
	return page[len(page)-1].ID, nil
}

// upgradeNotes moves the annotations of jobs and skeletons to their new URNs.
func (s *Store) upgradeNotes(ctx context.Context, tenantID, _ string) (string, error) {
	urns, err := queryAll(ctx, s, scanValue[asset.URN], `select urn from annotations where tenant_id = $1 and connection_id is null`, tenantID)
	if err != nil {
		return "", err
	}
	for _, urn := range urns {
		scheme, parts := urn.Split()
		if len(parts) < 2 || scheme != asset.JobScheme && scheme != asset.DatasetScheme && scheme != asset.DatasetFieldScheme {
			continue
		}
		before := asset.DatasetID{Namespace: parts[0], Name: parts[1]}
		clean := openlineage.Scrub(before)
		if clean == before {
			continue
		}
		parts[0], parts[1] = clean.Namespace, clean.Name
		if err := s.mergeAnnotation(ctx, tenantID, urn, asset.NewURN(scheme, parts...)); err != nil {
			return "", err
		}
		err := s.exec(ctx, `update audit_log set subject = replace(subject, $2, $3) where tenant_id = $1 and action = 'annotation.write' and subject <> replace(subject, $2, $3)`,
			tenantID, before.Name, clean.Name)
		if err != nil {
			return "", err
		}
	}
	return "", nil
}

// upgradeMessages scrubs open alerts and waiting webhooks, which name jobs.
func (s *Store) upgradeMessages(ctx context.Context, tenantID, _ string) (string, error) {
	for _, table := range []string{"alert_ledgers", "webhook_deliveries"} {
		bodies, err := queryAll(ctx, s, scanValue[string], `select body from `+table+` where tenant_id = $1 and body like '%STALE_LINEAGE%'`, tenantID)
		if err != nil {
			return "", err
		}
		for _, body := range bodies {
			clean := string(openlineage.JSONWithoutSecrets([]byte(body)))
			if clean == body {
				continue
			}
			if err := s.exec(ctx, `update `+table+` set body = $3 where tenant_id = $1 and body = $2`, tenantID, body, clean); err != nil {
				return "", err
			}
		}
	}
	return "", nil
}
