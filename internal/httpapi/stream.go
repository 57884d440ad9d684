package httpapi

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/resolvers"
)

const keepAliveInterval = 10 * time.Second

// stream answers with server-sent events, in graphql-sse's "distinct connections" form. The key is
// checked again before each event, so that a revoked one learns nothing more.
func (s *server) stream(ctx context.Context, w http.ResponseWriter, r *http.Request, operation *graphql.OperationContext) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	next, ctx := s.executor.DispatchOperation(ctx, operation)
	responses := make(chan *graphql.Response)
	go func() {
		defer close(responses)
		for response := next(ctx); response != nil; response = next(ctx) {
			response.Data = append([]byte(nil), response.Data...) // gqlgen reuses its buffer.
			select {
			case responses <- response:
			case <-ctx.Done():
			}
		}
	}()

	w.Header().Set("Content-Type", eventStreamType+"; charset=utf-8")
	w.Header().Set("X-Accel-Buffering", "no")
	send := func(response *graphql.Response) {
		if response == nil {
			_, _ = io.WriteString(w, ":\n")
		} else {
			_, _ = io.WriteString(w, "event: next\ndata: ")
			writeResponse(w, response)
		}
		_, _ = io.WriteString(w, "\n")
		_ = http.NewResponseController(w).Flush()
	}
	send(nil)
	for keepAlive, open := time.Tick(keepAliveInterval), true; open; {
		var response *graphql.Response
		select {
		case <-s.Draining:
			return // Without "complete", a client connects again, to another replica.
		case <-keepAlive:
		case response, open = <-responses:
		}
		if _, err := s.identify(r); err != nil && !fault.Is(err, fault.Unavailable) {
			response, open = &graphql.Response{Errors: gqlerror.List{resolvers.AsGraphQLError(fault.Public(err))}}, false
		}
		send(response)
	}
	_, _ = io.WriteString(w, "event: complete\ndata:\n\n")
}
