package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/store"
)

// The files of a data folder.
const (
	storeFile         = "store.db"
	encryptionKeyFile = "encryption.key"
	operatorKeyFile   = "operator.key"
)

type dataFolder struct {
	Data string `default:"data" help:"The folder of the embedded store and of the keys made at first start." placeholder:"DIR"`
}

func (d dataFolder) path(name string) string { return filepath.Join(d.Data, name) }

// readKey returns nothing where there is no such file.
func (d dataFolder) readKey(name string) (string, error) {
	content, err := os.ReadFile(d.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(content)), err
}

// keyFile reads a key, or else makes one and saves it for the local user alone.
func (d dataFolder) keyFile(name string, generate func() string) (string, error) {
	if key, err := d.readKey(name); key != "" || err != nil {
		return key, err
	}
	if err := os.MkdirAll(d.Data, 0o700); err != nil {
		return "", err
	}
	// It must be whole and on disk before anything depends on it, and of two processes one must win.
	draft, err := os.CreateTemp(d.Data, name)
	if err != nil {
		return "", err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(generate() + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return "", err
	}
	if err := os.Link(draft.Name(), d.path(name)); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return d.readKey(name)
}

// storage is the flags that say where the gateway's state is.
type storage struct {
	dataFolder
	StoreURL      string `help:"Keep the state in PostgreSQL, for several replicas." placeholder:"postgres://…"`
	EncryptionKey string `help:"32 bytes in base64 that seal stored passwords. By default encryption.key in the data folder, made at first start." placeholder:"KEY"`
}

func (s *storage) openStore(ctx context.Context, logger *slog.Logger) (*store.Store, error) {
	if s.StoreURL != "" {
		return store.OpenPostgres(ctx, s.StoreURL, logger)
	}
	if err := os.MkdirAll(s.Data, 0o700); err != nil {
		return nil, err
	}
	return store.OpenSQLite(ctx, s.path(storeFile), logger)
}

// openVault makes a key only for a store that has never had one.
func (s *storage) openVault(ctx context.Context, opened *store.Store) (*auth.Vault, error) {
	key, origin := s.EncryptionKey, "SCHEMAGATE_ENCRYPTION_KEY"
	if key == "" {
		origin = s.path(encryptionKeyFile)
		check, err := opened.KeyCheck(ctx)
		if err == nil && check == nil {
			key, err = s.keyFile(encryptionKeyFile, auth.NewEncryptionKey)
		} else if err == nil {
			key, err = s.readKey(encryptionKeyFile)
		}
		if err != nil {
			return nil, err
		}
	}
	if key == "" {
		return nil, fmt.Errorf("the encryption key that this store's passwords were sealed with is missing: restore %s, or set SCHEMAGATE_ENCRYPTION_KEY", origin)
	}
	vault, err := auth.OpenVault(ctx, opened, key)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	return vault, nil
}
