package pull

import (
	"context"
	"errors"
	"time"
)

// SetLease must come before Start.
func (s *Service) SetLease(lease time.Duration) { s.lease = lease }

// Step reads the plans and starts what is due, without waiting for a tick.
func (s *Service) Step(ctx context.Context) error {
	return errors.Join(s.newSyncer()(ctx), s.dispatch(ctx))
}

// IdleTicks returns what a scheduler does in five seconds in which nothing changes.
func (s *Service) IdleTicks(ctx context.Context) func() error {
	sync := s.newSyncer()
	return func() error {
		return errors.Join(sync(ctx), s.dispatch(ctx), s.dispatch(ctx), s.dispatch(ctx), s.dispatch(ctx), s.dispatch(ctx))
	}
}
