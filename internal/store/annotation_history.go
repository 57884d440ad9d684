package store

import (
	"context"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog/notes"
)

// AddEarlierAnnotation implements [notes.Store].
func (s *Store) AddEarlierAnnotation(ctx context.Context, tenantID, connectionID string, urn asset.URN, annotation *notes.Annotation, room int) error {
	position, err := queryOne(ctx, s, scanValue[int64], `select coalesce(max(position), 0) from annotation_history where tenant_id = $1`, tenantID)
	if err != nil {
		return err
	}
	position += int64(len(urn) + annotation.Bytes())
	err = s.exec(ctx, `insert into annotation_history (tenant_id, position, urn, connection_id, revision, body) values ($1, $2, $3, nullif($4, ''), $5, $6)`,
		tenantID, position, urn, connectionID, annotation.Revision, asJSON{annotation})
	if err != nil {
		return err
	}
	return s.exec(ctx, `delete from annotation_history where tenant_id = $1 and position <= $2`, tenantID, position-int64(room))
}

// EarlierAnnotations implements [notes.Store].
func (s *Store) EarlierAnnotations(ctx context.Context, tenantID string, urns []asset.URN, revision, limit int) ([]*notes.Annotation, error) {
	var c conditions
	c.add(true, "tenant_id = ?", tenantID)
	c.add(revision != 0, "revision = ?", revision)
	c.clauses = append(c.clauses, "urn in "+placeholders(len(c.args), len(urns)))
	for _, urn := range urns {
		c.args = append(c.args, urn)
	}
	// The order must not lure SQLite away from the index of URNs.
	query := `select body from annotation_history` + c.where("position + 0 desc", limit)
	return queryAll(ctx, s, scanAnnotation, query, c.args...)
}

// MoveEarlierAnnotations implements [notes.Store].
func (s *Store) MoveEarlierAnnotations(ctx context.Context, tenantID string, from, to asset.URN) error {
	return s.exec(ctx, `update annotation_history set urn = $3 where tenant_id = $1 and urn = $2`, tenantID, from, to)
}

// DeleteEarlierAnnotations implements [notes.Store].
func (s *Store) DeleteEarlierAnnotations(ctx context.Context, tenantID string, urn asset.URN) error {
	return s.exec(ctx, `delete from annotation_history where tenant_id = $1 and urn = $2`, tenantID, urn)
}
