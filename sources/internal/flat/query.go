package flat

import (
	"context"
	"embed"
	"strings"
	"time"

	"github.com/schemagate/schemagate/sources"
)

// LoadSQL joins the embedded files sql/NAME.sql, and panics if one is missing.
func LoadSQL(files embed.FS, names ...string) string {
	var query strings.Builder
	for _, name := range names {
		text, err := files.ReadFile("sql/" + name + ".sql")
		if err != nil {
			panic(err)
		}
		query.Write(text)
	}
	return query.String()
}

// TimeLeft is the time limit to give a server. It is never 0, which servers take for no limit.
func TimeLeft(ctx context.Context) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return max(time.Until(deadline), time.Millisecond)
	}
	return sources.DefaultTimeout
}
