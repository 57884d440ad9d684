package store

import (
	"context"
	"database/sql"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog/notes"
)

// Annotations implements [notes.Store].
func (s *Store) Annotations(ctx context.Context, tenantID string) (map[asset.URN]*notes.Annotation, error) {
	all := map[asset.URN]*notes.Annotation{}
	return all, s.queryEach(ctx, func(rows *sql.Rows) error {
		var urn asset.URN
		annotation := &notes.Annotation{}
		err := rows.Scan(&urn, asJSON{annotation})
		all[urn] = annotation
		return err
	}, `select urn, body from annotations where tenant_id = $1`, tenantID)
}

// Annotation implements [notes.Store].
func (s *Store) Annotation(ctx context.Context, tenantID string, urn asset.URN) (*notes.Annotation, error) {
	return queryOne(ctx, s, scanAnnotation, `select body from annotations where tenant_id = $1 and urn = $2`, tenantID, urn)
}

func scanAnnotation(rows *sql.Rows) (*notes.Annotation, error) {
	annotation := &notes.Annotation{}
	return annotation, rows.Scan(asJSON{annotation})
}

// PutAnnotation implements [notes.Store].
func (s *Store) PutAnnotation(ctx context.Context, tenantID, connectionID string, urn asset.URN, annotation *notes.Annotation) error {
	_, err := s.write(ctx, raiseNotesRevision, `insert into annotations (tenant_id, urn, connection_id, body) values ($1, $2, nullif($3, ''), $4)
		on conflict (tenant_id, urn) do update set body = $4`, tenantID, urn, connectionID, asJSON{annotation})
	return err
}

// DeleteAnnotation implements [notes.Store].
func (s *Store) DeleteAnnotation(ctx context.Context, tenantID string, urn asset.URN) error {
	_, err := s.write(ctx, raiseNotesRevision, `delete from annotations where tenant_id = $1 and urn = $2`, tenantID, urn)
	return err
}

// mergeAnnotation moves an annotation to another URN of the same asset, into any that is there.
func (s *Store) mergeAnnotation(ctx context.Context, tenantID string, from, to asset.URN) error {
	moving, err := s.Annotation(ctx, tenantID, from)
	if moving == nil {
		return err
	}
	waiting, err := s.Annotation(ctx, tenantID, to)
	if err != nil {
		return err
	}
	if waiting != nil {
		moving.Merge(waiting)
		if err := s.DeleteAnnotation(ctx, tenantID, to); err != nil {
			return err
		}
	}
	_, err = s.write(ctx, raiseNotesRevision, `update annotations set urn = $3, body = $4 where tenant_id = $1 and urn = $2`, tenantID, from, to, asJSON{moving})
	return err
}
