package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/store"
)

type backupCommand struct {
	File string `arg:"" help:"The file to create."`
	dataFolder
}

func (c *backupCommand) Run(program *Program) error {
	if err := store.CopySQLite(context.Background(), c.path(storeFile), c.File); err != nil {
		return err
	}
	_, err := fmt.Fprintf(program.Stdout, "Wrote %s. It opens only with the encryption key, which it does not hold: keep that apart.\n", c.File)
	return err
}

type restoreCommand struct {
	File string `arg:"" help:"A file that backup wrote."`
	dataFolder
}

func (c *restoreCommand) Run(program *Program) error {
	target := c.path(storeFile)
	// A journal that was left behind would be replayed into the restored file.
	for _, leftover := range []string{target, target + "-wal"} {
		if _, err := os.Stat(leftover); err == nil {
			return fmt.Errorf("%s exists: stop the server and move %s* away, or restore into another folder", leftover, target)
		}
	}
	if err := os.MkdirAll(c.Data, 0o700); err != nil {
		return err
	}
	if err := store.CopySQLite(context.Background(), c.File, target); err != nil {
		return err
	}
	_, err := fmt.Fprintf(program.Stdout, "Restored %s. Serve it with the encryption key that it was backed up under.\n", target)
	return err
}

type rotateKeyCommand struct {
	storage
	NewEncryptionKey string `help:"The key to change to. By default a new encryption.key is made in the data folder." placeholder:"KEY"`
}

func (c *rotateKeyCommand) Run(program *Program) error {
	ctx := context.Background()
	if _, err := os.Stat(c.path(storeFile)); err != nil && c.StoreURL == "" {
		return err
	}
	if c.EncryptionKey != "" && c.NewEncryptionKey == "" {
		return errors.New("the key comes from SCHEMAGATE_ENCRYPTION_KEY, so give the new one in SCHEMAGATE_NEW_ENCRYPTION_KEY")
	}
	opened, err := c.openStore(ctx, slog.New(slog.NewTextHandler(program.Stderr, nil)))
	if err != nil {
		return err
	}
	defer opened.Close()
	next, advice := c.NewEncryptionKey, "Restart every server with it in SCHEMAGATE_ENCRYPTION_KEY."
	if next != "" {
		err = c.rotateTo(ctx, opened, next)
	} else {
		advice = fmt.Sprintf("It is in %s: restart every server with it. Earlier backups need the old key, which is kept beside it.", c.path(encryptionKeyFile))
		err = c.rotateFile(ctx, opened)
	}
	if err == nil {
		_, err = fmt.Fprintln(program.Stdout, "Every secret is sealed under the new key.", advice)
	}
	return err
}

// rotateTo succeeds, too, where an interrupted rotation has already brought the store to that key.
func (c *rotateKeyCommand) rotateTo(ctx context.Context, opened *store.Store, next string) error {
	if _, err := auth.OpenVault(ctx, opened, next); !errors.Is(err, auth.ErrWrongKey) {
		return err
	}
	vault, err := c.openVault(ctx, opened)
	if err != nil {
		return err
	}
	return vault.Rotate(ctx, next)
}

// rotateFile has the new key on disk before the store depends on it, so that a crash at any point
// is mended by running the command again.
func (c *rotateKeyCommand) rotateFile(ctx context.Context, opened *store.Store) error {
	current := c.path(encryptionKeyFile)
	next, err := c.keyFile(encryptionKeyFile+".new", auth.NewEncryptionKey)
	if err == nil {
		err = c.rotateTo(ctx, opened, next)
	}
	if err != nil {
		return err
	}
	if err := os.Rename(current, current+".until-"+time.Now().UTC().Format("20060102T150405.000Z")); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.Rename(current+".new", current)
}
