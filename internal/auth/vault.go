package auth

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
)

// VaultStore keeps a sealed value by which a wrong encryption key is told at start-up.
type VaultStore interface {
	// KeyCheck is nil in a new store.
	KeyCheck(ctx context.Context) ([]byte, error)
	// InitKeyCheck does nothing where there is one already.
	InitKeyCheck(ctx context.Context, check []byte) error
	// Reseal replaces every sealed value, the check included, in one transaction.
	Reseal(ctx context.Context, reseal func(owner string, sealed []byte) ([]byte, error)) error
}

// KeyCheckOwner is the owner that the check is sealed for.
const KeyCheckOwner = "key-check"

// ErrWrongKey means that the store's secrets were sealed under another key.
var ErrWrongKey = errors.New("the encryption key is not the one that this store's passwords were sealed with")

// Vault seals secrets with AES-256-GCM. Each is bound to its owner, the id of its row, so that a
// sealed password copied to another row does not open.
type Vault struct {
	store  VaultStore
	cipher cipher.AEAD
}

// NewEncryptionKey is 32 random bytes in base64.
func NewEncryptionKey() string {
	key := make([]byte, 32)
	rand.Read(key)
	return base64.StdEncoding.EncodeToString(key)
}

func newCipher(encodedKey string) (cipher.AEAD, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encodedKey))
	if err != nil || len(key) != 32 {
		return nil, errors.New("an encryption key is 32 bytes in base64: make one with `openssl rand -base64 32`")
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// OpenVault binds a new store to the key, and returns ErrWrongKey for a store bound to another.
func OpenVault(ctx context.Context, store VaultStore, encodedKey string) (*Vault, error) {
	aead, err := newCipher(encodedKey)
	if err != nil {
		return nil, err
	}
	if err := store.InitKeyCheck(ctx, aead.Seal(nil, nil, nil, []byte(KeyCheckOwner))); err != nil {
		return nil, err
	}
	vault := &Vault{store: store, cipher: aead}
	return vault, vault.verify(ctx)
}

func (v *Vault) verify(ctx context.Context) error {
	check, err := v.store.KeyCheck(ctx)
	if err != nil {
		return err
	}
	if _, err := v.cipher.Open(nil, nil, check, []byte(KeyCheckOwner)); err != nil {
		return ErrWrongKey
	}
	return nil
}

var errRotated = fault.New(fault.Unavailable, "the encryption key was rotated: this server must be restarted with the new one")

// Seal returns nil for an empty secret. It refuses once the key has been rotated under a running
// server, since nobody could open the result.
func (v *Vault) Seal(ctx context.Context, owner string, secret sources.Secret) ([]byte, error) {
	if secret == "" {
		return nil, nil
	}
	if err := v.verify(ctx); errors.Is(err, ErrWrongKey) {
		return nil, errRotated
	} else if err != nil {
		return nil, err
	}
	return v.cipher.Seal(nil, nil, []byte(secret), []byte(owner)), nil
}

// Unseal undoes Seal.
func (v *Vault) Unseal(owner string, sealed []byte) (sources.Secret, error) {
	if len(sealed) == 0 {
		return "", nil
	}
	secret, err := v.cipher.Open(nil, nil, sealed, []byte(owner))
	if err != nil {
		return "", errRotated
	}
	return sources.Secret(secret), nil
}

// Rotate seals every secret again under a new key, all or none. The vault is of no use afterwards.
func (v *Vault) Rotate(ctx context.Context, newKey string) error {
	next, err := newCipher(newKey)
	if err != nil {
		return err
	}
	return v.store.Reseal(ctx, func(owner string, sealed []byte) ([]byte, error) {
		secret, err := v.cipher.Open(nil, nil, sealed, []byte(owner))
		if err != nil {
			return nil, fmt.Errorf("the secret of %s does not open: %w", owner, err)
		}
		return next.Seal(nil, nil, secret, []byte(owner)), nil
	})
}
