// Package sqlite reads the structure of SQLite files.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
	"github.com/schemagate/schemagate/sources/internal/flat"
)

// Driver reads SQLite files. It opens them read-only, and never creates one.
type Driver struct{}

// Dialect is [sources.SQLite].
func (Driver) Dialect() sources.Dialect { return sources.SQLite }

// Open opens the file at config.Database, which is a plain path and never a URI.
func (Driver) Open(ctx context.Context, config sources.Config, _ *dial.Dialer) (sources.Conn, error) {
	path, err := filepath.Abs(config.Database)
	if err != nil {
		return nil, err
	}
	// Opening a pipe or a device would block beyond any time limit.
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrPermission):
		return nil, &sources.Failure{Reason: sources.ReasonPermission, Detail: "the file cannot be opened"}
	case err != nil || !info.Mode().IsRegular():
		return nil, &sources.Failure{Reason: sources.ReasonUnknownDatabase, Detail: "there is no file at that path"}
	}
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: "mode=ro&_pragma=busy_timeout(5000)"}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	session, err := flat.Take(ctx, db)
	if err != nil {
		return nil, err
	}
	return &conn{session, sources.DefaultRules(config)}, nil
}

// Explain maps SQLite's result codes.
func (Driver) Explain(err error) *sources.Failure {
	switch code := resultCode(err); code {
	case codes.SQLITE_OK:
		return nil
	case codes.SQLITE_NOTADB:
		return &sources.Failure{Reason: sources.ReasonOther, Detail: "the file is not a SQLite database, or is encrypted"}
	case codes.SQLITE_CORRUPT:
		return &sources.Failure{Reason: sources.ReasonOther, Detail: "the file is damaged"}
	case codes.SQLITE_BUSY, codes.SQLITE_LOCKED:
		return &sources.Failure{Reason: sources.ReasonTimeout, Detail: "a writer holds the file locked"}
	case codes.SQLITE_CANTOPEN, codes.SQLITE_PERM, codes.SQLITE_READONLY:
		return &sources.Failure{Reason: sources.ReasonPermission, Detail: "the file or its journal cannot be opened"}
	default:
		return &sources.Failure{Reason: sources.ReasonOther, Detail: fmt.Sprintf("SQLite error %d", code)}
	}
}

// resultCode is the primary code, or SQLITE_OK for an error that is not SQLite's.
func resultCode(err error) int {
	if failed, ok := errors.AsType[*sqlite.Error](err); ok {
		return failed.Code() & 0xff
	}
	return codes.SQLITE_OK
}

type conn struct {
	*flat.Session
	rules sources.NameRules
}

func (c *conn) Describe(ctx context.Context) (info sources.ServerInfo, err error) {
	// Touching the schema is what proves that the file is a database.
	err = c.QueryRowContext(ctx, "select 'SQLite ' || sqlite_version(), count(*) from sqlite_schema").Scan(&info.Version, new(int))
	return info, err
}
