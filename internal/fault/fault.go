// Package fault is the one kind of error that users see. Any other is logged and shown as internal.
package fault

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/schemagate/schemagate/sources"
)

// Code is what clients switch on: GraphQL's extensions.code.
type Code string

// The codes.
const (
	Unauthenticated Code = "UNAUTHENTICATED"
	Forbidden       Code = "FORBIDDEN"
	NotFound        Code = "NOT_FOUND"
	Conflict        Code = "CONFLICT"
	BadUserInput    Code = "BAD_USER_INPUT"
	LimitExceeded   Code = "LIMIT_EXCEEDED"
	DataSourceDown  Code = "DATA_SOURCE_DOWN"
	// Unavailable is worth a retry: the store is out of reach, or the gateway is overloaded.
	Unavailable Code = "UNAVAILABLE"
	Internal    Code = "INTERNAL"
)

// Error has a message that is fit for users.
type Error struct {
	Code    Code
	Message string
	// Reason is set for DataSourceDown.
	Reason sources.FailureReason
}

func (e *Error) Error() string { return e.Message }

// New returns an *Error.
func New(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Public is what a user may be told of err.
func Public(err error) *Error {
	if public, ok := errors.AsType[*Error](err); ok {
		return public
	}
	if failure, ok := errors.AsType[*sources.Failure](err); ok {
		return &Error{Code: DataSourceDown, Message: failure.Error(), Reason: failure.Reason}
	}
	return &Error{Code: Internal, Message: "internal error; the server's log has the cause"}
}

// Is reports whether err has the code.
func Is(err error, code Code) bool { return err != nil && Public(err).Code == code }

// Report is Public, and logs the cause of an internal error unless the caller has simply left.
func Report(ctx context.Context, logger *slog.Logger, err error) *Error {
	public := Public(err)
	if public.Code == Internal && ctx.Err() == nil {
		logger.ErrorContext(ctx, "internal error", "error", err)
	}
	return public
}
