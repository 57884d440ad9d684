package dburl

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
)

// Open signs in to the target. Where that fails for a reason that the address can mend, the failure says how.
func (t *Target) Open(ctx context.Context, driver sources.Driver, dialer *dial.Dialer) (sources.Conn, error) {
	if t.Socket != "" {
		if _, err := os.Stat(t.Socket); errors.Is(err, fs.ErrNotExist) {
			return nil, &sources.Failure{Reason: sources.ReasonUnreachable, Detail: "there is no socket at " + t.Socket}
		}
		dialer.Redirect(t.Socket)
	}
	config := t.Config
	conn, err := t.openWith(ctx, driver, dialer, config)
	if t.OtherTLS != "" && ctx.Err() == nil && mayBeAboutTLS(failureOf(driver, err)) {
		config.TLS = t.OtherTLS
		other, otherErr := t.openWith(ctx, driver, dialer, config)
		if !mayBeAboutTLS(failureOf(driver, otherErr)) {
			conn, err = other, otherErr
		}
	}
	if failure := failureOf(driver, err); failure != nil && ctx.Err() == nil {
		return nil, t.advised(*failure)
	}
	return conn, err
}

func (t *Target) openWith(ctx context.Context, driver sources.Driver, dialer *dial.Dialer, config sources.Config) (sources.Conn, error) {
	if t.ConnectTimeout == 0 {
		return driver.Open(ctx, config, dialer)
	}
	limited, cancel := context.WithTimeout(ctx, t.ConnectTimeout)
	defer cancel()
	conn, err := driver.Open(limited, config, dialer)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return nil, &sources.Failure{Reason: sources.ReasonTimeout, Detail: "the URL allows " + t.ConnectTimeout.String() + " to connect"}
	}
	return conn, err
}

// failureOf is nil for an error that only the engine can explain.
func failureOf(driver sources.Driver, err error) *sources.Failure {
	if failure, ok := errors.AsType[*sources.Failure](err); ok || err == nil {
		return failure
	}
	if failure := driver.Explain(err); failure != nil {
		return failure
	}
	if failure := sources.ExplainNetwork(err); failure != nil && failure.Reason == sources.ReasonTLS {
		return failure
	}
	return nil
}

// mayBeAboutTLS includes a server's rule on who may sign in how, and leaves out a wrong password.
func mayBeAboutTLS(failure *sources.Failure) bool {
	return failure != nil && (failure.Reason == sources.ReasonTLS || strings.Contains(failure.Detail, "pg_hba.conf"))
}

func (t *Target) advised(failure sources.Failure) *sources.Failure {
	var advice string
	switch mode := t.Config.EffectiveTLS(); {
	case failure.Reason == sources.ReasonAuthentication && t.Config.Password == "" && failure.Detail == "":
		advice = "no password was given: put it in the URL, or in SCHEMAGATE_PASSWORD"
	case failure.Reason != sources.ReasonTLS:
	case mode == sources.TLSDisabled:
		advice = "set sslmode=require in the URL"
	case strings.Contains(failure.Detail, "certificate"):
		failure.Detail = strings.TrimSuffix(failure.Detail, " (set caCertificate)")
		advice = "name its authority with --ca-certificate FILE, or make sslmode=require the URL's only TLS setting to encrypt without checking it"
	default:
		advice = "nothing falls back to plain text: if the network is trusted, set sslmode=disable in the URL"
	}
	failure.Detail = strings.Trim(failure.Detail+"; "+advice, "; ")
	return &failure
}
