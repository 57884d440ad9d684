package sources

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"

	"github.com/schemagate/schemagate/sources/dial"
)

// FailureReason says why a source could not be read.
type FailureReason string

// The reasons for a failure.
const (
	ReasonUnreachable       FailureReason = "UNREACHABLE"
	ReasonTimeout           FailureReason = "TIMEOUT"
	ReasonTLS               FailureReason = "TLS"
	ReasonAuthentication    FailureReason = "AUTHENTICATION"
	ReasonPermission        FailureReason = "PERMISSION"
	ReasonUnknownDatabase   FailureReason = "UNKNOWN_DATABASE"
	ReasonAddressNotAllowed FailureReason = "ADDRESS_NOT_ALLOWED"
	ReasonOther             FailureReason = "OTHER"
)

var reasonTexts = map[FailureReason]string{
	ReasonUnreachable:       "the server cannot be reached",
	ReasonTimeout:           "the server did not answer in time",
	ReasonTLS:               "TLS could not be set up",
	ReasonAuthentication:    "the server refused the user or the password",
	ReasonPermission:        "the account lacks a right that it needs",
	ReasonUnknownDatabase:   "the database does not exist",
	ReasonAddressNotAllowed: "the address is outside the tenant's allowedNetworks",
	ReasonOther:             "the source could not be read",
}

// Failure is the error of a source that could not be read. It wraps nothing, because drivers'
// own errors hold users, addresses and sometimes data.
type Failure struct {
	Reason FailureReason
	// Detail is our own words or an error's number, never text that came from the server.
	Detail string
}

func (f *Failure) Error() string {
	if f.Detail == "" {
		return reasonTexts[f.Reason]
	}
	return reasonTexts[f.Reason] + ": " + f.Detail
}

// explain turns whatever ended a session into a Failure. What the dialer and the clock saw comes
// first, since drivers report a socket that was closed under them in many ways.
func explain(ctx context.Context, driver Driver, dialer *dial.Dialer, err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if dialer.Exhausted() {
		return &Failure{ReasonOther, fmt.Sprintf("it sent more than %d MiB", dial.ReadLimit>>20)}
	}
	if ctx.Err() != nil {
		return &Failure{Reason: ReasonTimeout}
	}
	if failure := driver.Explain(err); failure != nil {
		return failure
	}
	if failure := ExplainNetwork(errors.Join(err, dialer.Err())); failure != nil {
		return failure
	}
	if dialer.HungUp() {
		return ExplainNetwork(io.EOF)
	}
	return &Failure{ReasonOther, "its answer was not understood; check the engine and the port"}
}

// ExplainNetwork maps the errors of dialing, TLS and sockets to a failure, and any other to nil.
func ExplainNetwork(err error) *Failure {
	if errors.Is(err, dial.ErrNotAllowed) {
		return &Failure{Reason: ReasonAddressNotAllowed}
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Failure{ReasonTLS, "the server's certificate is expired, for another name, or from an unknown authority (set caCertificate)"}
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return &Failure{ReasonTLS, "the server does not speak TLS"}
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return &Failure{ReasonUnreachable, "the host name does not resolve"}
	}
	operation, isOperation := errors.AsType[*net.OpError](err)
	switch {
	case isOperation && (operation.Op == "remote error" || operation.Op == "local error"):
		return &Failure{ReasonTLS, "the handshake was refused"}
	case errors.Is(err, context.DeadlineExceeded), isOperation && operation.Timeout():
		return &Failure{Reason: ReasonTimeout}
	case errors.Is(err, syscall.ECONNREFUSED):
		return &Failure{ReasonUnreachable, "the connection was refused"}
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		return &Failure{ReasonUnreachable, "it closed the connection"}
	case isOperation:
		return &Failure{Reason: ReasonUnreachable}
	}
	return nil
}
