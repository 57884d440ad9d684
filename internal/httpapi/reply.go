package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/fault"
)

const maxBodyBytes = 1 << 20

var statuses = map[fault.Code]int{
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.BadUserInput:    http.StatusBadRequest,
	fault.LimitExceeded:   http.StatusRequestEntityTooLarge,
	fault.DataSourceDown:  http.StatusBadGateway,
	fault.Unavailable:     http.StatusServiceUnavailable,
	fault.Internal:        http.StatusInternalServerError,
}

// refuse sets the headers that go with an error, logs it if it is ours, and returns what to send.
func (s *server) refuse(w http.ResponseWriter, r *http.Request, err error) (int, *fault.Error) {
	public := fault.Report(r.Context(), s.Logger, err)
	switch public.Code {
	case fault.Unauthenticated:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case fault.Unavailable:
		w.Header().Set("Retry-After", "1")
	}
	return statuses[public.Code], public
}

type problem struct {
	Code    fault.Code `json:"code"`
	Title   string     `json:"title"`
	Message string     `json:"message"`
	Reason  string     `json:"reason,omitempty"`
}

// plain answers a handler's error as JSON.
func (s *server) plain(handle func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			status, public := s.refuse(w, r, err)
			writeJSON(w, status, problem{public.Code, http.StatusText(status), public.Message, string(public.Reason)})
		}
	})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	if w.Header().Get("Content-Type") == "" {
		w.Header().Set("Content-Type", jsonType+"; charset=utf-8")
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// decodeJSON reads one JSON value, keeping numbers exact. Its errors never repeat the body, which
// may hold a password.
func decodeJSON(body io.Reader, into any) error {
	decoder := json.NewDecoder(body)
	decoder.UseNumber()
	err := decoder.Decode(into)
	if err == nil {
		if _, err = decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		}
	}
	if tooLarge := bodyTooLarge(err); tooLarge != nil {
		return tooLarge
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fault.New(fault.BadUserInput, "the body is not valid JSON at byte %d", syntax.Offset)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fault.New(fault.BadUserInput, "%s has the wrong JSON type", mismatch.Field)
	}
	return fault.New(fault.BadUserInput, "the body is empty, cut short, or not the one JSON value that this route takes")
}

func bodyTooLarge(err error) error {
	if limit, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fault.New(fault.LimitExceeded, "the body is larger than the limit of %d MiB", limit.Limit>>20)
	}
	return nil
}

func decodeBody(w http.ResponseWriter, r *http.Request, into any) error {
	var body bytes.Buffer
	if err := decodeJSON(io.TeeReader(http.MaxBytesReader(w, r.Body, maxBodyBytes), &body), into); err != nil {
		return err
	}
	return refuseRepeatedKeys(gjson.ParseBytes(body.Bytes()), maxCheckedDepth)
}

// maxCheckedDepth is deeper than any input, and bounds the work.
const maxCheckedDepth = 8

// refuseRepeatedKeys keeps a mapping that names a table twice from being checked by its last half alone.
func refuseRepeatedKeys(value gjson.Result, depth int) (err error) {
	if depth == 0 || value.Type != gjson.JSON {
		return nil
	}
	seen := map[string]bool{}
	value.ForEach(func(key, inner gjson.Result) bool {
		if key.Type == gjson.String && seen[key.Str] {
			err = fault.New(fault.BadUserInput, "the key %.80q comes twice in one JSON object", key.Str)
		} else {
			seen[key.Str], err = true, refuseRepeatedKeys(inner, depth-1)
		}
		return err == nil
	})
	return err
}
