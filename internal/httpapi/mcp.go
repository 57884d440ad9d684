package httpapi

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/mcpserver"
	"github.com/schemagate/schemagate/internal/usecase"
)

// mcpHeaders are those that a client in a browser sends.
var mcpHeaders = []string{"Mcp-Protocol-Version", "Mcp-Method", "Mcp-Name"}

// requestKey leads from a tool's context to the request's. The SDK keeps only the values of that.
type requestKey struct{}

// mcp serves the Model Context Protocol. It has no sessions, so any replica answers.
func (s *server) mcp() roleHandler[usecase.Reader] {
	ask := mcpserver.InProcess(s.executor)
	tools := sync.OnceValue(func() *mcp.Server {
		return mcpserver.New(mcpserver.Options{Version: s.Version, Ask: func(ctx context.Context, document string, variables map[string]any, data any) error {
			return ask(ctx.Value(requestKey{}).(context.Context), document, variables, data)
		}})
	})
	// Every request needs a key, so the SDK's check of Host would only refuse a proxy on the same machine.
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools() },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true})

	return func(w http.ResponseWriter, r *http.Request, _ usecase.Reader) error {
		if r.Method == http.MethodPost {
			body, err := readAll(r.Context(), http.MaxBytesReader(w, r.Body, maxBodyBytes), bytesPerJSONByte)
			if err != nil {
				return err
			}
			if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
				return fault.New(fault.BadUserInput, "send one message in each request, and no batch")
			}
			if err := decodeStrictly(body, &struct{}{}); err != nil {
				return err
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
		}
		leave, err := s.requests.enter(exchangeOf(r.Context()).caller.TenantID)
		if err != nil {
			return err
		}
		defer leave()
		handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), requestKey{}, r.Context())))
		return nil
	}
}
