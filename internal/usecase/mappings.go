package usecase

import (
	"context"
	"slices"
	"time"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
)

const catchUpTimeout = 20 * time.Second

// SaveMapping keeps a mapping, valid or not.
func (e Editor) SaveMapping(ctx context.Context, name string, patch catalog.MappingPatch) (*catalog.Mapping, error) {
	if err := catalog.CheckName(name); err != nil {
		return nil, err
	}
	// A job that saves itself at each run must not cost its source a read each time.
	unchanged, err := e.services.Catalog.HasMapping(ctx, e.tenant, name, patch.Fields)
	if err != nil {
		return nil, err
	}
	if !unchanged {
		e.catchUp(ctx, patch.Fields)
	}
	return e.services.Catalog.PatchMapping(ctx, e.tenant, name, patch)
}

// catchUp pulls the sources that have what the mapping names while their recorded versions, by which
// it will be judged, do not. A failure stops no save: a pull reports its own.
func (e Editor) catchUp(ctx context.Context, mapping sources.Mapping) {
	bounded, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	recorded, err := e.Validate(bounded, mapping, catalog.Stored)
	if err != nil {
		return
	}
	missing := map[string][]sources.Issue{}
	for _, issue := range recorded {
		if issue.Certain && (issue.Code == sources.TableNotFound || issue.Code == sources.FieldNotFound) {
			missing[issue.Source] = append(missing[issue.Source], issue)
		}
	}
	for source, issues := range missing {
		live, err := e.Validate(bounded, sources.Mapping{source: mapping[source]}, sources.Live)
		if err == nil && mendsAny(live, issues) {
			_, _ = e.services.Pulls.RunNow(bounded, e.tenant, schedule.ConnectionTask, source, true)
		}
	}
}

// mendsAny reports whether one of the recorded issues is gone. An issue with a source or a table covers its parts.
func mendsAny(live, recorded []sources.Issue) bool {
	return slices.ContainsFunc(recorded, func(was sources.Issue) bool {
		return !slices.ContainsFunc(live, func(is sources.Issue) bool {
			return is.Table == "" || is.Table == was.Table && (is.Field == "" || is.Field == was.Field)
		})
	})
}
