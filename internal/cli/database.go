package cli

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/check/database"
	"github.com/schemagate/schemagate/sources"
)

// configOf reads a database's URL. The password and the certificate's file may be empty.
func configOf(address, password, certificate string) (sources.Config, error) {
	if parsed, err := url.Parse(address); err == nil && password != "" && (parsed.User != nil || takesToken(parsed.Scheme)) {
		parsed.User = url.UserPassword(parsed.User.Username(), password)
		address = parsed.String()
	}
	config, err := sources.ParseURL(address)
	if err != nil || certificate == "" {
		return config, err
	}
	pem, err := os.ReadFile(certificate)
	config.CACertificate = string(pem)
	return config, err
}

// takesToken reports whether a password with no user means something.
func takesToken(scheme string) bool {
	dialect, _ := sources.DialectOf(scheme)
	return slices.Contains(dialect.Traits().Settings, "token")
}

// isURL tells a database's URL from a connection's name, which has no colon, and from a file's.
func isURL(text string) bool {
	scheme, _, found := strings.Cut(text, ":")
	_, known := sources.DialectOf(scheme)
	return found && known || strings.Contains(text, "://")
}

func (p *Program) engine() *sources.Engine {
	return sources.NewEngine(sources.Options{Drivers: p.Drivers})
}

// readDatabase takes what an error is to call it, since its URL is not to be shown.
func (p *Program) readDatabase(what, address, password, certificate string) (reading *database.Reading, source sources.Source, err error) {
	// The command ends soon, and keeps nearly all that it reads.
	debug.SetGCPercent(400)
	if source.Config, err = configOf(address, password, certificate); err == nil {
		reading, err = database.Read(context.Background(), p.engine(), source)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", what, err)
	}
	return reading, source, err
}

// upload is a StructureInput.
func upload(reading *database.Reading) (map[string]string, error) {
	encoded, err := reading.Encode()
	return map[string]string{"json": encoded}, err
}
