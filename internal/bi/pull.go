package bi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/schedule"
)

const pullTimeout = 30 * time.Minute

// Tasks is a [schedule.Tasks]: one for each source, with or without a plan.
func (s *Service) Tasks(ctx context.Context, tenantID string) ([]schedule.Task, error) {
	all, err := s.store.BISources(ctx, tenantID)
	tasks := make([]schedule.Task, len(all))
	for i, source := range all {
		tasks[i] = schedule.Task{
			Kind: schedule.BITask, ID: source.ID, Name: source.Name, Owner: source.Owner, Plan: source.Pull, FreshAt: source.freshAt(),
			Run: func(ctx context.Context) (schedule.Result, error) { return s.pull(ctx, source) },
		}
		if address, err := url.Parse(source.URL); err == nil {
			tasks[i].Host = address.Hostname()
		}
	}
	return tasks, err
}

// reload is the source as it is now.
func (s *Service) reload(ctx context.Context, source *Source) (*Source, error) {
	current, err := s.store.BISource(ctx, source.TenantID, source.Name)
	if err == nil && (current == nil || current.ID != source.ID) {
		err = fault.New(fault.NotFound, "the BI source %q was deleted", source.Name)
	}
	return current, err
}

func (s *Service) pull(ctx context.Context, listed *Source) (result schedule.Result, err error) {
	began := now()
	source, err := s.reload(ctx, listed)
	if err != nil {
		return result, err
	}
	view, err := s.catalog.View(ctx, source.TenantID)
	if err != nil {
		return result, err
	}
	// The account stays open while the harvest is published.
	charged, account := s.budget.Open(ctx, source.TenantID, "BI pulls")
	defer account.Close()
	var harvest *Harvest
	err = s.contact(charged, view.Tenant, source, pullTimeout, func(ctx context.Context, reader Reader, client *Client) error {
		harvest = NewHarvest(ctx, client, view.Connections)
		return cmp.Or(reader.Read(ctx, client, harvest), harvest.Err())
	})
	account.Rest()
	if err == nil {
		for i, found := range harvest.Assets {
			harvest.Assets[i].Owner = cmp.Or(found.Owner, source.Owner)
		}
		err = s.record(ctx, source, began, func(ctx context.Context, state *State) (err error) {
			result.Changed, err = s.Publish(ctx, source.TenantID, source.ID, harvest.Assets)
			result.Changed = result.Changed || state.PulledAt.IsZero()
			*state = State{PulledAt: began, Gaps: harvest.Gaps, Notes: harvest.Notes, Databases: harvest.databases}
			return err
		})
	}
	if err != nil {
		s.recordFailure(ctx, source, began, err)
		return schedule.Result{}, err
	}
	result.Message = harvest.summary()
	return result, nil
}

// record lets change write what a pull came to, unless that is out of date already.
func (s *Service) record(ctx context.Context, pulled *Source, began time.Time, change func(context.Context, *State) error) error {
	return s.catalog.Locked(ctx, pulled.TenantID, func(ctx context.Context) error {
		source, err := s.reload(ctx, pulled)
		switch {
		case err != nil:
			return err
		case !source.sameAccount(pulled.Settings):
			return fault.New(fault.Conflict, "the BI source was edited during the pull")
		case source.State.PulledAt.After(began):
			return nil
		}
		if err := change(ctx, &source.State); err != nil {
			return err
		}
		return s.store.SetBIState(ctx, source)
	})
}

func (s *Service) recordFailure(ctx context.Context, source *Source, began time.Time, cause error) {
	if errors.Is(ctx.Err(), context.Canceled) {
		return // A shutdown says nothing of the tool.
	}
	err := s.record(context.WithoutCancel(ctx), source, began, func(_ context.Context, state *State) error {
		state.Failure = fault.Public(cause).Message
		return nil
	})
	if err != nil && !fault.Is(err, fault.NotFound) && !fault.Is(err, fault.Conflict) {
		s.logger.ErrorContext(ctx, "could not record that a BI pull failed", "source", source.Name, "error", err)
	}
}

func (h *Harvest) summary() string {
	count, incomplete := h.count, 0
	for _, item := range h.Assets {
		if item.Problem != "" {
			incomplete++
		}
	}
	summary := fmt.Sprintf("dashboards: %d, charts: %d, datasets: %d", count[asset.Dashboard], count[asset.Chart], count[asset.BIDataset])
	if count[asset.BIQuery] > 0 {
		summary += fmt.Sprintf(", queries: %d", count[asset.BIQuery])
	}
	if incomplete > 0 {
		summary += fmt.Sprintf(", with a problem: %d", incomplete)
	}
	return strings.Join(slices.Concat([]string{summary}, h.Gaps, h.Notes), "; ")
}
