package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/schemagate/schemagate/internal/answer"
	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/gateway"
	"github.com/schemagate/schemagate/internal/mcpserver"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/resolvers"
	"github.com/schemagate/schemagate/sources"
)

// local is a gateway for one database that lasts as long as a command. It listens on no port.
type local struct {
	database   *ownDatabase
	gateway    *gateway.Gateway
	tenant     *catalog.Tenant
	connection string
	execute    answer.Ask
	cleanups   []func()
}

// signIn are the flags that go with a database's URL.
type signIn struct {
	Password      string `help:"The password, to keep it out of that URL." placeholder:"TEXT"`
	CACertificate string `name:"ca-certificate" help:"Trust this PEM file's authority for the database." placeholder:"FILE"`
}

// untilStopped lets a command remove its folder before a signal ends it.
func untilStopped() (context.Context, func()) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// answerHere puts one question to a gateway of the command's own.
func (p *Program) answerHere(address string, flags signIn, ask func(context.Context, *local) (*answer.Answer, error)) (*answer.Answer, error) {
	ctx, stop := untilStopped()
	defer stop()
	here, err := startLocal(ctx, p, address, flags)
	if err != nil {
		return nil, err
	}
	defer here.close()
	found, err := ask(ctx, here)
	return found, answer.NoteGap(found, err, here.database.unseen())
}

// startLocal does not contact the database.
func startLocal(ctx context.Context, program *Program, address string, flags signIn) (_ *local, err error) {
	db, err := program.databaseAt(address, flags.Password, flags.CACertificate)
	if err != nil {
		return nil, err
	}
	db.heedsPath = true
	folder, err := os.MkdirTemp("", "schemagate-")
	if err != nil {
		return nil, err
	}
	l := &local{database: db, connection: connectionName(db.Config), cleanups: []func(){func() { _ = os.RemoveAll(folder) }}}
	defer func() {
		if err != nil {
			l.close()
		}
	}()
	options := gateway.Options{Logger: slog.New(slog.NewTextHandler(program.Stderr, &slog.HandlerOptions{Level: slog.LevelError})), OperatorKey: auth.NewToken()}
	options.Drivers = []sources.Driver{db}
	if options.Store, err = store.OpenSQLite(ctx, filepath.Join(folder, storeFile), options.Logger); err != nil {
		return nil, err
	}
	l.cleanups = append(l.cleanups, options.Store.Close)
	if options.Vault, err = auth.OpenVault(ctx, options.Store, auth.NewEncryptionKey()); err != nil {
		return nil, err
	}
	if l.gateway, err = gateway.New(ctx, options); err != nil {
		return nil, err
	}
	l.cleanups, l.execute = append(l.cleanups, l.gateway.Close), mcpserver.InProcess(resolvers.NewExecutor(l.gateway.Services))
	if err := l.declare(l.as(ctx), db.Config); err != nil {
		return nil, err
	}
	return l, l.gateway.Start(ctx)
}

// connectionName is the database's own, where that will do.
func connectionName(config sources.Config) string {
	name := filepath.Base(config.Database)
	if name = strings.TrimSuffix(name, filepath.Ext(name)); catalog.CheckName(name) != nil {
		return "database"
	}
	return name
}

func (l *local) declare(ctx context.Context, config sources.Config) (err error) {
	if l.tenant, err = l.gateway.Catalog.CreateTenant(ctx, "local", catalog.TenantSettings{}); err != nil {
		return err
	}
	if config.Password != "" {
		config.Password = "withheld" // The driver has the real one, and some engines' settings are refused with none.
	}
	_, err = l.gateway.Catalog.CreateConnection(ctx, l.tenant, l.connection, catalog.Settings{Config: config})
	return err
}

func (l *local) as(ctx context.Context) context.Context {
	return resolvers.WithTenant(auth.With(ctx, auth.System("command")), l.tenant)
}

func (l *local) ask(ctx context.Context, document string, variables map[string]any, data any) error {
	return l.execute(l.as(ctx), document, variables, data)
}

// pull records the database as it is now. No history is at stake, so many tables may go at once.
func (l *local) pull(ctx context.Context) error {
	ctx = l.as(ctx)
	run, err := l.gateway.Pulls.RunNow(ctx, l.tenant, schedule.ConnectionTask, l.connection, true)
	if err == nil && run.Status == pull.Held {
		run, err = l.gateway.Pulls.Confirm(ctx, l.tenant, l.connection)
	}
	if err == nil && run.Status == pull.Failed {
		return errors.New(run.Message)
	}
	return err
}

func (l *local) close() {
	for _, cleanup := range slices.Backward(l.cleanups) {
		cleanup()
	}
}
