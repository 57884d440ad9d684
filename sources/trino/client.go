package trino

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/text/encoding/charmap"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
)

const (
	// The server aims at pages of 1 MiB, and allows a client to ask for 128.
	maxPageBytes   = 64 << 20
	maxHeaderBytes = 64 << 10
	maxRedirects   = 5
	// A busy server or its balancer is asked again after firstPause, and then twice as long each time.
	maxRetries  = 5
	firstPause  = 50 * time.Millisecond
	cancelLimit = time.Second
)

// client speaks Trino's HTTP protocol: a POST of the query, and then a GET of each address that the
// last reply names. It is safe for concurrent use.
type client struct {
	transport *http.Transport
	home      *url.URL
	user      string
	// authorization goes to home only. A query's later addresses hold a key of their own.
	authorization sources.Secret
}

func newClient(config sources.Config, dialer *dial.Dialer) (*client, error) {
	secure, err := config.TLSConfig()
	if err != nil {
		return nil, err
	}
	c := &client{home: &url.URL{Scheme: "http", Host: config.Address(), Path: "/v1/statement"}}
	if secure != nil {
		c.home.Scheme, secure.ServerName = "https", "" // Each host is verified under its own name.
	}
	c.transport = &http.Transport{
		DialContext: dialer.DialContext, TLSClientConfig: secure, MaxResponseHeaderBytes: maxHeaderBytes, MaxIdleConnsPerHost: 2 * sideBySide,
		DisableCompression: true, // The dialer's count of bytes is then a count of what is decoded.
	}
	switch password := string(config.Password); {
	case password == "":
		c.user = latin1(config.User)
	case config.User == "":
		c.authorization = sources.Secret("Bearer " + strings.TrimSpace(password))
	default:
		c.authorization = sources.Secret("Basic " + base64.StdEncoding.EncodeToString([]byte(latin1(config.User+":"+password))))
	}
	return c, nil
}

// latin1 is how the server reads a header. Other text is left for a proxy to make sense of.
func latin1(text string) string {
	if encoded, err := charmap.ISO8859_1.NewEncoder().String(text); err == nil {
		return encoded
	}
	return text
}

// row is as wide as the widest query. Every column is text, and a null is empty.
type row [9]string

type page struct {
	ID    string          `json:"id"`
	Next  string          `json:"nextUri"`
	Data  json.RawMessage `json:"data"`
	Error *queryError     `json:"error"`
	Stats struct {
		State string `json:"state"`
	} `json:"stats"`
}

var errNotTrino = errors.New("the reply is not Trino's")

// query calls each with every row, which it must not keep. A query that is left unfinished is cancelled.
func (c *client) query(ctx context.Context, sql string, each func(*row)) error {
	var next *url.URL
	defer func() { c.cancel(ctx, next) }()
	reply, from, err := c.fetch(ctx, http.MethodPost, c.home, sql)
	for ; err == nil; reply, from, err = c.fetch(ctx, http.MethodGet, next, "") {
		next = nil
		if reply.Next != "" {
			if next, err = c.onward(from, reply.Next); err != nil {
				return err
			}
		}
		if reply.Error != nil {
			return reply.Error
		}
		if err := eachRow(reply.Data, each); err != nil {
			return err
		}
		if next == nil && reply.Stats.State != "FINISHED" {
			return errNotTrino // Its rows may not be all.
		} else if next == nil {
			return nil
		}
	}
	return err
}

func eachRow(data json.RawMessage, each func(*row)) error {
	if len(data) == 0 || string(data) == "null" {
		return nil
	}
	rows := json.NewDecoder(bytes.NewReader(data))
	if opener, _ := rows.Token(); opener != json.Delim('[') {
		return errNotTrino
	}
	var r row
	for rows.More() {
		r = row{}
		if rows.Decode(&r) != nil {
			return errNotTrino
		}
		each(&r)
	}
	return nil
}

func (c *client) cancel(ctx context.Context, next *url.URL) {
	if next == nil {
		return
	}
	ctx, done := context.WithTimeout(context.WithoutCancel(ctx), cancelLimit)
	defer done()
	if response, err := c.send(ctx, http.MethodDelete, next, ""); err == nil {
		_ = response.Body.Close()
	}
}

// onward reads an address that the server sends us on to.
func (c *client) onward(from *url.URL, address string) (*url.URL, error) {
	to, err := from.Parse(address)
	switch {
	case err != nil, to.Scheme != "http" && to.Scheme != "https":
		return nil, errNotTrino
	case to.Scheme == "http" && c.home.Scheme == "https":
		return nil, &sources.Failure{Reason: sources.ReasonTLS, Detail: "the server sends us on to plain HTTP; behind a proxy it needs http-server.process-forwarded=true"}
	}
	return to, nil
}

func (c *client) isHome(address *url.URL) bool {
	port := address.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[address.Scheme]
	}
	return address.Scheme == c.home.Scheme && strings.EqualFold(address.Hostname(), c.home.Hostname()) && port == c.home.Port()
}

func (c *client) send(ctx context.Context, method string, to *url.URL, body string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, to.String(), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "text/plain; charset=utf-8")
	request.Header.Set("User-Agent", "schemagate")
	request.Header.Set("X-Trino-Source", "schemagate")
	request.Header.Set("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME") // Or types lose their precision.
	if c.user != "" {
		request.Header.Set("X-Trino-User", c.user)
	}
	if c.authorization != "" && c.isHome(to) {
		request.Header.Set("Authorization", string(c.authorization))
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil && to.Scheme == "http" && strings.Contains(err.Error(), `response "\x15\x03`) { // A TLS alert.
		return nil, &sources.Failure{Reason: sources.ReasonTLS, Detail: "the port expects TLS; set tls"}
	}
	return response, err
}

// fetch gets one page, and the address that gave it.
func (c *client) fetch(ctx context.Context, method string, to *url.URL, body string) (*page, *url.URL, error) {
	for redirects, retries := 0, 0; ; {
		response, err := c.send(ctx, method, to, body)
		if err != nil {
			return nil, nil, err
		}
		status := response.StatusCode
		if status == http.StatusOK {
			reply, err := readPage(response.Body)
			return reply, to, err
		}
		_ = response.Body.Close()
		switch {
		case isRedirect(status) && redirects < maxRedirects:
			redirects++
			to, err = c.onward(to, response.Header.Get("Location"))
		case isBusy(status) && retries < maxRetries:
			err = sleep(ctx, firstPause<<retries)
			retries++
		default:
			err = c.refusal(to, status)
		}
		if err != nil {
			return nil, nil, err
		}
	}
}

func readPage(body io.ReadCloser) (*page, error) {
	defer body.Close()
	content, err := io.ReadAll(io.LimitReader(body, maxPageBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxPageBytes {
		return nil, &sources.Failure{Reason: sources.ReasonOther, Detail: fmt.Sprintf("one of its replies is over %d MiB", maxPageBytes>>20)}
	}
	var reply page
	if json.Unmarshal(content, &reply) != nil || reply.ID == "" {
		return nil, errNotTrino
	}
	return &reply, nil
}

// isRedirect is false for those that would turn a POST into a GET, as on the way to a sign-in page.
func isRedirect(status int) bool {
	return status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
}

func isBusy(status int) bool {
	return status == http.StatusTooManyRequests || http.StatusBadGateway <= status && status <= http.StatusGatewayTimeout
}

func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}

func (c *client) refusal(from *url.URL, status int) *sources.Failure {
	failure := &sources.Failure{Reason: sources.ReasonOther, Detail: fmt.Sprintf("it answered with HTTP status %d; check the engine and the port", status)}
	switch {
	case isBusy(status):
		failure.Reason, failure.Detail = sources.ReasonUnreachable, fmt.Sprintf("it keeps answering with HTTP status %d", status)
	case status != http.StatusUnauthorized && status != http.StatusForbidden:
	case c.authorization != "" && !c.isHome(from):
		failure.Reason, failure.Detail = sources.ReasonAuthentication, "it sends us on to another address, which is not given them; connect to that one"
	case c.home.Scheme == "http":
		failure.Reason, failure.Detail = sources.ReasonAuthentication, "Trino takes a password or a token only over TLS, and may take nothing else without"
	case status == http.StatusForbidden:
		failure.Reason, failure.Detail = sources.ReasonPermission, "it may not use the server"
	case strings.HasPrefix(string(c.authorization), "Bearer "):
		failure.Reason, failure.Detail = sources.ReasonAuthentication, "with no user, that was sent as a token, which may have expired"
	default:
		failure.Reason, failure.Detail = sources.ReasonAuthentication, ""
	}
	return failure
}
