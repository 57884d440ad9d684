package cache

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
	"github.com/sony/gobreaker/v2"
)

// retryAfter is how long Redis is left alone after a failure.
const retryAfter = 2 * time.Second

// link is a Redis client that gives up quickly, and stays away from a server that has failed.
type link struct {
	client                   *redis.Client
	breaker                  *gobreaker.CircuitBreaker[struct{}]
	down                     atomic.Bool
	headTimeout, bodyTimeout time.Duration
	logger                   *slog.Logger
}

func newLink(address string, logger *slog.Logger) (*link, error) {
	address = strings.TrimSpace(address)
	options, err := redis.ParseURL(address)
	// The parser's own errors repeat the URL. After a bare #, part of a password passes for the port.
	if err != nil || options.Network != "tcp" || strings.Contains(address, "#") {
		return nil, errors.New("the cache URL must look like redis://[user:password@]host[:port][/db] or rediss://…, with the password percent-encoded")
	}
	l := &link{headTimeout: 500 * time.Millisecond, bodyTimeout: 5 * time.Second, logger: logger}
	// By default one command takes seconds against a refusing server, and longer against a hung one.
	options.ContextTimeoutEnabled, options.MaxRetries, options.DialerRetries = true, -1, 1
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout = l.bodyTimeout, -1, -1
	options.Protocol, options.DisableIdentity = 2, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	quietLibrary()
	l.client = redis.NewClient(options)
	l.breaker = gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:     retryAfter,
		ReadyToTrip: func(gobreaker.Counts) bool { return true },
		IsExcluded:  func(err error) bool { return errors.Is(err, redis.ErrClosed) },
		OnStateChange: func(_ string, _, to gobreaker.State) {
			if to == gobreaker.StateClosed && l.down.Swap(false) {
				logger.Info("the cache server is back", "address", options.Addr)
			}
		},
	})
	return l, nil
}

// call reports whether Redis answered. The deadline is its own and not a caller's, so that only
// Redis can trip the breaker.
func (l *link) call(timeout time.Duration, command func(context.Context) error) bool {
	_, err := l.breaker.Execute(func() (struct{}, error) {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		// A server that is full or read-only answers reads, yet is not back.
		if l.down.Load() {
			if err := l.client.Set(ctx, "schemagate:probe", "", time.Second).Err(); err != nil {
				return struct{}{}, err
			}
		}
		return struct{}{}, command(ctx)
	})
	if err != nil && l.breaker.State() == gobreaker.StateOpen && !errors.Is(err, gobreaker.ErrOpenState) && !l.down.Swap(true) {
		l.logger.Warn("the cache server failed; using process memory until it is back", "address", l.client.Options().Addr, "error", err)
	}
	return err == nil
}

// quietLibrary stops go-redis from printing a line for each failed dial. Its logger is global.
var quietLibrary = sync.OnceFunc(func() { redis.SetLogger(debugLogger{}) })

type debugLogger struct{}

func (debugLogger) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
