package trino

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
)

// Driver reads one catalog of a Trino cluster.
type Driver struct{}

// Dialect is [Dialect].
func (Driver) Dialect() sources.Dialect { return Dialect }

// Grace makes it a [sources.Canceller]: a query goes on for minutes after its socket has closed.
func (Driver) Grace() time.Duration { return cancelLimit }

// Open sends nothing. The protocol has no session, and each query signs in.
func (Driver) Open(_ context.Context, config sources.Config, dialer *dial.Dialer) (sources.Conn, error) {
	client, err := newClient(config, dialer)
	if err != nil {
		return nil, err
	}
	return &conn{client: client, catalog: strings.ToLower(config.Database), rules: sources.DefaultRules(config)}, nil
}

// Explain maps the server's errors, by their names.
func (Driver) Explain(err error) *sources.Failure {
	failed, ok := errors.AsType[*queryError](err)
	if !ok {
		return nil
	}
	if failure := failed.ofSession(); failure != nil {
		return failure
	}
	return &sources.Failure{Reason: sources.ReasonOther, Detail: failed.Error()}
}

// queryError is how a query ended. The server's message is never decoded.
type queryError struct {
	Code int    `json:"errorCode"`
	Name string `json:"errorName"`
	Type string `json:"errorType"`
}

func (e *queryError) Error() string { return fmt.Sprintf("Trino error %d", e.Code) }

// ofSession is nil for an error that one table may have caused.
func (e *queryError) ofSession() *sources.Failure {
	switch e.Name {
	case "CATALOG_NOT_FOUND":
		return &sources.Failure{Reason: sources.ReasonUnknownDatabase}
	case "PERMISSION_DENIED":
		return &sources.Failure{Reason: sources.ReasonPermission, Detail: "it must be allowed to run queries, to use the catalog, and to read system.metadata"}
	case "SERVER_STARTING_UP", "SERVER_SHUTTING_DOWN", "NO_NODES_AVAILABLE":
		return &sources.Failure{Reason: sources.ReasonUnreachable, Detail: "the cluster is starting or stopping"}
	case "EXCEEDED_TIME_LIMIT", "QUERY_QUEUE_FULL":
		return &sources.Failure{Reason: sources.ReasonTimeout, Detail: "the cluster's queue or its own time limit ended the query"}
	case "QUERY_REJECTED":
		return &sources.Failure{Reason: sources.ReasonPermission, Detail: "no resource group takes the account's queries"}
	case "USER_CANCELED", "ADMINISTRATIVELY_KILLED", "ADMINISTRATIVELY_PREEMPTED":
		return &sources.Failure{Reason: sources.ReasonOther, Detail: "the query was stopped on the server"}
	}
	if e.Type == "INSUFFICIENT_RESOURCES" {
		return &sources.Failure{Reason: sources.ReasonOther, Detail: "the cluster is short of resources: " + e.Error()}
	}
	return nil
}

// mayBeOneTables reports whether the same query may work without some table.
func mayBeOneTables(err error) bool {
	failed, ok := errors.AsType[*queryError](err)
	return ok && failed.ofSession() == nil
}

type conn struct {
	*client
	// catalog is in lower case, as the server has it.
	catalog string
	rules   sources.NameRules
}

func (c *conn) Close(context.Context) error {
	c.transport.CloseIdleConnections()
	return nil
}

// Describe touches all that a read needs a right to. The server does not tell what else an account may do.
func (c *conn) Describe(ctx context.Context) (info sources.ServerInfo, err error) {
	nothing := scope{tables: []sources.TableID{{Namespace: informationSchema, Name: "schemata"}}}
	if _, err := c.ask(ctx, nothing, comments, materializedViews, columns); err != nil {
		return info, err
	}
	sql := "SELECT version(), cast(count(*) AS varchar) FROM " + c.informationSchema("schemata")
	if err := c.query(ctx, sql, func(r *row) { info.Version = "Trino " + r[0] }); err != nil {
		return info, err
	}
	_, err = c.connector(ctx)
	return info, err
}

// connector names the catalog's kind, such as iceberg.
func (c *conn) connector(ctx context.Context) (name string, err error) {
	sql := "SELECT connector_name FROM system.metadata.catalogs WHERE catalog_name = " + literal(c.catalog)
	if err := c.query(ctx, sql, func(r *row) { name = r[0] }); err != nil {
		return "", err
	}
	if name == "" {
		return "", &sources.Failure{Reason: sources.ReasonUnknownDatabase}
	}
	return name, nil
}
