package httpapi

import (
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/resolvers"
)

const (
	jsonType            = "application/json"
	graphQLResponseType = "application/graphql-response+json"
	eventStreamType     = "text/event-stream"
)

func accepts(r *http.Request, mediaType string) bool {
	return strings.Contains(strings.Join(r.Header.Values("Accept"), ","), mediaType)
}

// requestErrors is the reply to a request that was not executed, which has no data entry.
type requestErrors struct {
	Errors gqlerror.List `json:"errors"`
}

// graphQL implements GraphQL over HTTP. gqlgen's own transports echo a malformed body, passwords
// included, and parse each reply once more to write it.
func (s *server) graphQL(w http.ResponseWriter, r *http.Request) {
	replyType, invalidStatus := jsonType, http.StatusOK
	if accepts(r, graphQLResponseType) {
		replyType, invalidStatus = graphQLResponseType, http.StatusBadRequest
	}
	w.Header().Set("Content-Type", replyType+"; charset=utf-8")
	refuseWith := func(status int, err error) {
		usual, public := s.refuse(w, r, err)
		writeJSON(w, max(status, usual), requestErrors{gqlerror.List{resolvers.AsGraphQLError(public)}})
	}

	c, err := s.identify(r)
	if err != nil {
		refuseWith(0, err)
		return
	}
	within := s.requests
	if accepts(r, eventStreamType) {
		within = s.streams
	}
	ctx := graphql.StartOperationTrace(c.context(r))
	leave, err := within.enter(c.TenantID)
	if err != nil {
		refuseWith(0, err)
		return
	}
	defer leave()
	params, status, err := readParams(w, r)
	if err != nil {
		refuseWith(status, err)
		return
	}

	operation, invalid := s.executor.CreateOperationContext(ctx, params)
	switch {
	case invalid != nil:
		writeJSON(w, invalidStatus, requestErrors{resolvers.PresentRequestErrors(params, invalid)})
	case r.Method == http.MethodGet && operation.Operation.Operation == ast.Mutation:
		w.Header().Set("Allow", http.MethodPost)
		refuseWith(http.StatusMethodNotAllowed, fault.New(fault.BadUserInput, "a mutation needs POST"))
	case within == s.streams:
		s.stream(ctx, w, r, operation)
	case operation.Operation.Operation == ast.Subscription:
		refuseWith(http.StatusNotAcceptable, fault.New(fault.BadUserInput, "a subscription needs `Accept: %s`", eventStreamType))
	default:
		next, ctx := s.executor.DispatchOperation(ctx, operation)
		if response := next(ctx); response != nil {
			writeResponse(w, response)
		}
	}
}

// readParams returns, with an error, the status for it where the usual one is not exact enough.
func readParams(w http.ResponseWriter, r *http.Request) (params *graphql.RawParams, status int, err error) {
	params = &graphql.RawParams{}
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case r.Method == http.MethodGet:
		values := r.URL.Query()
		params.Query, params.OperationName = values.Get("query"), values.Get("operationName")
		if variables := values.Get("variables"); variables != "" && decodeJSON(strings.NewReader(variables), &params.Variables) != nil {
			err = fault.New(fault.BadUserInput, "variables must be a JSON object")
		}
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", "GET, POST")
		return nil, http.StatusMethodNotAllowed, fault.New(fault.BadUserInput, "use GET or POST")
	case mediaType != jsonType:
		return nil, http.StatusUnsupportedMediaType, fault.New(fault.BadUserInput, "send `Content-Type: %s`", jsonType)
	default:
		err = decodeBody(w, r, params)
	}
	if err == nil && params.Query == "" {
		err = fault.New(fault.BadUserInput, "the request has no query")
	}
	return params, 0, err
}

// writeResponse writes the data as it is: it is JSON already, and may be many megabytes.
func writeResponse(w io.Writer, response *graphql.Response) {
	opening, data := []byte(`{"data":`), []byte(response.Data)
	if len(response.Errors) > 0 {
		errors, _ := json.Marshal(response.Errors)
		opening = append(append([]byte(`{"errors":`), errors...), `,"data":`...)
	}
	if len(data) == 0 {
		data = []byte("null")
	}
	for _, part := range [][]byte{opening, data, []byte("}\n")} {
		_, _ = w.Write(part)
	}
}
