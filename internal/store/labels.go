package store

import (
	"context"
	"database/sql"

	"github.com/schemagate/schemagate/internal/catalog/label"
)

// LabelRules implements [catalog.Store].
func (s *Store) LabelRules(ctx context.Context, tenantID string) ([]label.Rule, error) {
	return queryOne(ctx, s, func(rows *sql.Rows) (rules []label.Rule, err error) {
		err = rows.Scan(asJSON{&rules})
		return rules, err
	}, `select body from label_rules where tenant_id = $1`, tenantID)
}

// PutLabelRules implements [catalog.Store].
func (s *Store) PutLabelRules(ctx context.Context, tenantID string, rules []label.Rule) error {
	_, err := s.write(ctx, raiseNotesRevision, `insert into label_rules (tenant_id, body) values ($1, $2)
		on conflict (tenant_id) do update set body = $2`, tenantID, asJSON{rules})
	return err
}
