package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// CopySQLite writes an embedded store, as of one moment, to a new file that only the local user can
// read. A server may be using the store meanwhile. The file appears whole or not at all.
func CopySQLite(ctx context.Context, from, to string) error {
	if _, err := os.Stat(from); err != nil {
		return err
	}
	if _, err := os.Stat(to); err == nil {
		return fmt.Errorf("%s exists, and is left as it is", to)
	}
	source, err := openSQLite(from, 1, "mode=ro")
	if err != nil {
		return err
	}
	defer source.Close()
	var verdict string
	err = source.QueryRowContext(ctx, `select quick_check from pragma_quick_check where exists (select 1 from instance_secrets)`).Scan(&verdict)
	if err != nil || verdict != "ok" {
		return fmt.Errorf("%s is damaged, or is no schemagate store", from)
	}
	return vacuumInto(ctx, source, to)
}

func vacuumInto(ctx context.Context, source *sql.DB, to string) error {
	draft, err := os.CreateTemp(filepath.Dir(to), filepath.Base(to))
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = source.ExecContext(ctx, `vacuum into $1`, draft.Name())
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), to)
}
