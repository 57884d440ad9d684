package dburl

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
)

// plainOnly stands for a server without TLS. It dials nothing.
type plainOnly struct {
	sources.Driver
	tried []sources.TLSMode
}

func (d *plainOnly) Open(_ context.Context, config sources.Config, _ *dial.Dialer) (sources.Conn, error) {
	d.tried = append(d.tried, config.EffectiveTLS())
	if config.EffectiveTLS() != sources.TLSDisabled {
		return nil, &sources.Failure{Reason: sources.ReasonTLS, Detail: "the server does not offer TLS"}
	}
	return nil, nil
}

func TestOnlyLoopbackFallsBackToPlainText(t *testing.T) {
	isolate(t)
	for text, fallsBack := range map[string]bool{
		"postgres://u@localhost/shop?sslmode=prefer": true, "mysql://u@127.0.0.1/shop?tls=preferred": true, "postgres://u@localhost/shop?sslmode=require": false,
		"postgres://u@db/shop": false, "postgres://u@db/shop?sslmode=prefer": false, "postgres://u@db/shop?sslmode=allow": false,
		"postgres://u@localhost/shop?sslmode=prefer&host=db": false, "postgres://u@localhost.example.test/shop?sslmode=prefer": false,
		"mysql://u@db/shop?ssl-mode=PREFERRED": false, "sqlserver://u@db/shop?encrypt=optional": false,
	} {
		target, err := Parse(text, Options{})
		testserver.Must(t, err)
		driver := &plainOnly{}
		_, err = target.Open(t.Context(), driver, nil)
		if slices.Contains(driver.tried, sources.TLSDisabled) != fallsBack || !fallsBack && !strings.Contains(err.Error(), "set sslmode=disable") {
			t.Errorf("%s: tried %v, and got %v", text, driver.tried, err)
		}
	}
}
