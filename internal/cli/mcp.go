package cli

import (
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/schemagate/schemagate/internal/mcpserver"
)

type mcpCommand struct {
	Database string `help:"A database's URL, as for inspect, in place of a gateway." placeholder:"URL"`
	signIn
	remote
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func (c *mcpCommand) Run(program *Program) error {
	ctx, stop := untilStopped()
	defer stop()
	options := mcpserver.Options{Version: program.version(), Ask: c.ask}
	switch {
	case c.Database != "":
		local, err := startLocal(ctx, program, c.Database, c.signIn)
		if err != nil {
			return err
		}
		defer local.close()
		options.Ask, options.Refresh, options.Unseen = local.ask, local.pull, local.database.unseen
	case c.Key == "":
		return errors.New("name a database with --database URL, or set SCHEMAGATE_KEY for a gateway")
	}
	err := mcpserver.New(options).Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(program.Stdin), Writer: unclosed{program.Stdout}})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
