package alert

import "context"

// Sweeper returns what Run does at each tick.
func (s *Service) Sweeper() func(context.Context) error {
	watches := map[string]*watch{}
	return func(ctx context.Context) error { return s.sweep(ctx, watches) }
}
