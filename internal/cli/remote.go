package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/schemagate/schemagate/internal/answer"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/usecase"
)

// remote is the flags of the commands that talk to a gateway.
type remote struct {
	URL    string `default:"http://127.0.0.1:8080" help:"The gateway's address."`
	Key    string `help:"An API key. Prefer the variable: other users can see a flag." placeholder:"KEY"`
	Tenant string `help:"The tenant, for the operator's key." placeholder:"SLUG"`
}

func (r *remote) post(ctx context.Context, path string, body any) (*http.Response, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	// A gateway takes a large migration or structure only compressed.
	const small = 512 << 10
	return r.postJSON(ctx, path, encoded, len(encoded) > small && path == "/graphql")
}

func (r *remote) postJSON(ctx context.Context, path string, encoded []byte, compress bool) (*http.Response, error) {
	if r.Key == "" {
		return nil, errors.New("there is no API key: set SCHEMAGATE_KEY")
	}
	if compress {
		var compressed bytes.Buffer
		writer := gzip.NewWriter(&compressed)
		_, _ = writer.Write(encoded) // A buffer takes all.
		_ = writer.Close()
		encoded = compressed.Bytes()
	}
	base := strings.TrimSuffix(strings.TrimRight(r.URL, "/"), "/graphql")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, base+path, bytes.NewReader(encoded))
	if err != nil || request.URL.Host == "" {
		return nil, errors.New("the gateway's address must be such as https://schemagate.example.com")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(r.Key))
	if compress {
		request.Header.Set("Content-Encoding", "gzip")
	}
	if r.Tenant != "" {
		request.Header.Set("X-Tenant", r.Tenant)
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("the gateway at %s cannot be reached: %w", request.URL.Host, failure.Err)
	}
	return response, err
}

func (r *remote) query(document string, variables map[string]any, data any) error {
	return r.ask(context.Background(), document, variables, data)
}

// ask is an [answer.Ask].
func (r *remote) ask(ctx context.Context, document string, variables map[string]any, data any) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	response, err := r.post(ctx, "/graphql", map[string]any{"query": document, "variables": variables})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var reply answer.Reply
	if json.NewDecoder(response.Body).Decode(&reply) != nil || len(reply.Errors)+len(reply.Data) == 0 {
		return notAGateway(response)
	}
	return inFlags(reply.Into(data))
}

// inFlags words an error about a header as one about the flag that sets it.
func inFlags(err error) error {
	switch {
	case err == nil:
		return nil
	case err.Error() == usecase.ErrNoTenant.Error():
		return fault.New(fault.BadUserInput, "the operator's key needs a tenant here: add --tenant SLUG, or set SCHEMAGATE_TENANT")
	case strings.HasPrefix(err.Error(), "X-Tenant "):
		return fault.New(fault.Forbidden, "%s", strings.Replace(err.Error(), "X-Tenant", "--tenant", 1))
	}
	return err
}

func notAGateway(response *http.Response) error {
	return fmt.Errorf("%s answered %s, and not as a schemagate gateway does", response.Request.URL.Host, response.Status)
}

// readInput reads a file, or standard input for "-".
func (p *Program) readInput(path string, limit int64) ([]byte, error) {
	input := p.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	content, err := io.ReadAll(io.LimitReader(input, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	return content, err
}
