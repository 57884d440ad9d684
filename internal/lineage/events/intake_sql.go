package events

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/lineage/openlineage"
	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/sources"
)

// parseAll reduces the events' SQL to scripts, at the request's expense.
func (s *Intake) parseAll(ctx context.Context, deliveries []*delivery) error {
	const smallSQL = 16 << 10
	account, total := budget.Of(ctx), 0
	defer account.Rest()
	for _, d := range deliveries {
		for i := range d.events {
			event := &d.events[i]
			if event.SQL == nil {
				continue
			}
			size := min(len(event.SQL.Query), sqlflow.MaxSize)
			total += size
			err := cmp.Or(ctx.Err(), account.Hold(size*sqlflow.BytesPerText))
			if err == nil && total > smallSQL {
				err = account.Work()
			}
			if err != nil {
				return err
			}
			event.Script = s.parseSQLOf(event.Event)
			account.Release(size * sqlflow.BytesPerText)
			if err := account.Hold(len(event.JSON)); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// parseSQLOf returns the zero value for an event without SQL.
func (s *Intake) parseSQLOf(event *openlineage.Event) lineage.Script {
	if event.SQL == nil || strings.TrimSpace(event.SQL.Query) == "" {
		return lineage.Script{}
	}
	dialect, named := sources.AnyDialectOf(event.SQL.Dialect)
	return s.graphs.ParseSQL(cmp.Or(dialect, guessDialect(event)), !named, event.SQL.Query)
}

// guessDialect is that of the engine that sent the event, or else of its first dataset that has one.
func guessDialect(event *openlineage.Event) sources.Dialect {
	if dialect, known := sources.AnyDialectOf(event.Integration); known {
		return dialect
	}
	datasets := slices.Concat(event.Inputs, event.Outputs)
	for _, dataset := range datasets {
		if dialect := identity.DialectOf(dataset.DatasetID); dialect != "" && !dialect.Traits().Documents {
			return dialect
		}
	}
	for _, dataset := range datasets {
		if dataset.Symlinks != nil && len(*dataset.Symlinks) > 0 {
			if dialect := identity.DialectOf((*dataset.Symlinks)[0].DatasetID); dialect != "" {
				return dialect
			}
		}
	}
	return ""
}
