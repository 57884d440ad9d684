package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/fault"
)

const (
	maxBodyBytes = 1 << 20
	// maxEventBytes holds both as sent and as inflated.
	maxEventBytes = 16 << 20
	// maxUploadBytes is for a compressed request with a migration, a structure or a dbt project in it.
	maxUploadBytes = 64 << 20
	// The memory that one byte of a body may come to, once decoded.
	bytesPerJSONByte, bytesPerEventByte = 24, 8
	// smallBody is decoded without waiting for a turn.
	smallBody = 64 << 10
)

// chargedReader charges bytes as they arrive, so a body that stalls holds only what it has sent.
type chargedReader struct {
	io.Reader
	account *budget.Account
}

func (r chargedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if refusal := r.account.Hold(2 * n); refusal != nil { // ReadAll copies it once.
		return 0, refusal
	}
	return n, err
}

// readAll returns a body once the request can afford to decode it.
func readAll(ctx context.Context, body io.Reader, bytesPerByte int) ([]byte, error) {
	account := budget.Of(ctx)
	content, err := io.ReadAll(chargedReader{body, account})
	if limit, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, fault.New(fault.LimitExceeded, "the body is larger than the limit of %d MiB", limit.Limit>>20)
	}
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return nil, refusal
	}
	if err != nil {
		return nil, fault.New(fault.BadUserInput, "the body is cut short or corrupt")
	}
	if len(content) > smallBody {
		if err := account.Work(); err != nil {
			return nil, err
		}
	}
	return content, account.Hold((bytesPerByte - 1) * len(content))
}

func readEvents(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	return readEncoded(w, r, maxEventBytes, bytesPerEventByte)
}

func readEncoded(w http.ResponseWriter, r *http.Request, limit int64, bytesPerByte int) ([]byte, error) {
	body := http.MaxBytesReader(w, r.Body, limit)
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip":
		inflated, err := gzip.NewReader(body)
		if err != nil {
			return nil, fault.New(fault.BadUserInput, "the body is not the gzip that Content-Encoding says")
		}
		body = http.MaxBytesReader(w, inflated, limit)
	default:
		return nil, fault.New(fault.BadUserInput, "Content-Encoding must be gzip, or left out")
	}
	return readAll(r.Context(), body, bytesPerByte)
}

func decodeBody(w http.ResponseWriter, r *http.Request, into any) error {
	content, err := readAll(r.Context(), http.MaxBytesReader(w, r.Body, maxBodyBytes), bytesPerJSONByte)
	if err != nil {
		return err
	}
	return decodeStrictly(content, into)
}

// decodeOperation lets a compressed request be larger than others by the text that it uploads, which is only ever strings.
func decodeOperation(w http.ResponseWriter, r *http.Request, into any) error {
	if !strings.EqualFold(r.Header.Get("Content-Encoding"), "gzip") {
		return decodeBody(w, r, into)
	}
	content, err := readEncoded(w, r, maxUploadBytes, bytesPerEventByte)
	if err != nil {
		return err
	}
	rest, variables := len(content), gjson.GetBytes(content, "variables")
	discount := func(text gjson.Result) {
		if text.Type == gjson.String {
			rest -= len(text.Raw)
		}
	}
	discount(variables.Get("structure.json"))
	discount(variables.Get("target.json"))
	variables.Get("files").ForEach(func(_, file gjson.Result) bool {
		discount(file.Get("sql"))
		return true
	})
	if rest > maxBodyBytes {
		return fault.New(fault.LimitExceeded, "the body is larger than the limit of %d MiB, apart from the texts in the variables files, structure and target", maxBodyBytes>>20)
	}
	if err := budget.Of(r.Context()).Hold(bytesPerJSONByte * rest); err != nil {
		return err
	}
	return decodeStrictly(content, into)
}

func decodeStrictly(content []byte, into any) error {
	if err := decodeJSON(bytes.NewReader(content), into); err != nil {
		return err
	}
	return refuseRepeatedKeys(gjson.ParseBytes(content), maxCheckedDepth)
}

// decodeJSON reads one JSON value, keeping numbers exact. Its errors never repeat the body, which
// may hold a password.
func decodeJSON(body io.Reader, into any) error {
	decoder := json.NewDecoder(body)
	decoder.UseNumber()
	err := decoder.Decode(into)
	if err == nil {
		_, err = decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fault.New(fault.BadUserInput, "the body is not valid JSON at byte %d", syntax.Offset)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fault.New(fault.BadUserInput, "%s has the wrong JSON type", mismatch.Field)
	}
	return fault.New(fault.BadUserInput, "the body is empty, cut short, or not the one JSON value that this route takes")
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
