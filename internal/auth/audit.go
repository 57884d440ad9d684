package auth

import (
	"context"
	"time"
)

// AuditEntry says who changed what. It never holds the values.
type AuditEntry struct {
	At    time.Time
	Actor string
	// Action is such as "connection.update".
	Action  string
	Subject string
}

// Auditor runs changes together with their record.
type Auditor interface {
	// Audited runs change in a transaction that also records the action under the context's principal.
	// Store calls made with the context that it passes on join that transaction.
	Audited(ctx context.Context, tenantID, action, subject string, change func(context.Context) error) error
	// AuditLog is newest first.
	AuditLog(ctx context.Context, tenantID string, before time.Time, limit int) ([]*AuditEntry, error)
}
