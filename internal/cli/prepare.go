package cli

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/demo"
	"github.com/schemagate/schemagate/internal/gateway"
)

const demoKeyFile = "demo.key"

// prepare applies the config file, starts the background work and makes the demo, whose key it returns.
func (c *serveCommand) prepare(ctx context.Context, g *gateway.Gateway) (demoKey string, err error) {
	if c.Config != "" {
		if err := g.ApplyConfig(ctx, c.Config); err != nil {
			return "", err
		}
	}
	if err := g.Start(ctx); err != nil || !c.Demo {
		return "", err
	}
	demoKey, err = c.demoKey(ctx, g)
	if err != nil {
		return "", err
	}
	err = demo.Install(context.WithValue(ctx, quietKey{}, true), g.Services, c.path("demo"), demoKey)
	if errors.Is(err, demo.ErrNameTaken) {
		g.Logger.Warn("serving without the demo", "reason", err)
		return "", nil
	}
	return demoKey, err
}

// demoKey replaces a key that no longer opens the demo: one that was revoked must stay dead.
func (c *serveCommand) demoKey(ctx context.Context, g *gateway.Gateway) (string, error) {
	key, err := c.readKey(demoKeyFile)
	if err != nil {
		return "", err
	}
	if opens, err := demo.Opens(ctx, g.Services, key); opens || err != nil {
		return key, err
	}
	if err := os.Remove(c.path(demoKeyFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return c.keyFile(demoKeyFile, auth.NewToken)
}

// quietKey marks the making of the demo, whose audit lines would push its link off the screen. The audit log has them.
type quietKey struct{}

// quietable logs only the warnings of such work, unless it is asked to debug.
type quietable struct {
	slog.Handler
	level slog.Level
}

func (h quietable) Enabled(ctx context.Context, level slog.Level) bool {
	if ctx.Value(quietKey{}) != nil && level < slog.LevelWarn && h.level > slog.LevelDebug {
		return false
	}
	return h.Handler.Enabled(ctx, level)
}

func (h quietable) WithAttrs(attributes []slog.Attr) slog.Handler {
	return quietable{h.Handler.WithAttrs(attributes), h.level}
}

func (h quietable) WithGroup(name string) slog.Handler {
	return quietable{h.Handler.WithGroup(name), h.level}
}
