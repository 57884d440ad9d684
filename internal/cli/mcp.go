package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/schemagate/schemagate/internal/mcpserver"
)

type mcpCommand struct {
	Database      string `help:"A database's URL, as for inspect, in place of a gateway." placeholder:"URL"`
	Password      string `help:"The password, to keep it out of that URL." placeholder:"TEXT"`
	CACertificate string `name:"ca-certificate" help:"Trust this PEM file's authority for the database." placeholder:"FILE"`
	remote
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func (c *mcpCommand) Run(program *Program) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	options := mcpserver.Options{Version: program.version(), Ask: c.ask}
	switch {
	case c.Database != "":
		db, err := program.databaseAt(c.Database, c.Password, c.CACertificate)
		if err != nil {
			return err
		}
		db.heedsPath = true
		local, err := startLocal(ctx, program, db)
		if err != nil {
			return err
		}
		defer local.close()
		options.Ask, options.Refresh, options.Unseen = local.ask, local.pull, db.unseen
	case c.Key == "":
		return errors.New("name a database with --database URL, or set SCHEMAGATE_KEY for a gateway")
	}
	err := mcpserver.New(options).Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(program.Stdin), Writer: unclosed{program.Stdout}})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
