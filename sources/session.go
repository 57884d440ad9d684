package sources

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/sources/dial"
)

// The largest catalog that is read.
const (
	MaxTables = 250_000
	MaxFields = 5_000_000
	// MaxObjects and MaxObjectBytes count those of tables too.
	MaxObjects     = 2_000_000
	MaxObjectBytes = 512 << 20
)

// CheckSize refuses a structure beyond those limits.
func (s *Structure) CheckSize() error {
	var fields, objects, bytes int
	count := func(list []Object) {
		objects += len(list)
		for i := range list {
			bytes += len(list[i].Namespace) + len(list[i].Name) + len(list[i].Body)
		}
	}
	count(s.Objects)
	for i := range s.Tables {
		fields += len(s.Tables[i].Fields)
		count(s.Tables[i].Objects)
	}
	if objects > MaxObjects || bytes > MaxObjectBytes {
		return &Failure{ReasonOther, fmt.Sprintf("it has more than %d objects or %d MiB of them; narrow it with include or exclude", MaxObjects, MaxObjectBytes>>20)}
	}
	if len(s.Tables) > MaxTables || fields > MaxFields {
		return &Failure{ReasonOther, fmt.Sprintf("it has more than %d tables or %d fields; narrow it with include or exclude", MaxTables, MaxFields)}
	}
	return nil
}

// Session opens the source, calls use within the time limit, and closes it on every path.
// Its error is a [*Failure], or the context's. The source's Coverage is the caller's to apply.
func (e *Engine) Session(ctx context.Context, source Source, use func(context.Context, Conn) error) error {
	return e.session(ctx, source, func() {}, use)
}

func (e *Engine) session(caller context.Context, source Source, admitted func(), use func(context.Context, Conn) error) error {
	config := source.Config
	known := slices.IndexFunc(e.options.Drivers, func(d Driver) bool { return d.Dialect() == config.Dialect })
	if known < 0 {
		return &Failure{ReasonOther, fmt.Sprintf("there is no driver for %q", config.Dialect)}
	}
	if err := config.Check(); err != nil {
		return &Failure{ReasonOther, err.Error()}
	}
	if config.Dialect.Traits().File && source.Reach.Restricted() {
		return &Failure{Reason: ReasonAddressNotAllowed}
	}

	ctx, cancel := context.WithTimeout(caller, e.options.Timeout)
	defer cancel()
	leave, err := e.admit(ctx, source)
	if err != nil {
		return callersOr(caller, &Failure{ReasonTimeout, "too many reads were waiting for their turn"})
	}
	defer leave()
	admitted()

	dialer := dial.New(source.Reach)
	defer dialer.Close()
	driver, closeLate := e.options.Drivers[known], dialer.Close
	if canceller, ok := driver.(Canceller); ok {
		closeLate = func() { time.AfterFunc(canceller.Grace(), dialer.Close) }
	}
	defer context.AfterFunc(ctx, closeLate)()
	if e.options.Meter != nil {
		afford, done := e.options.Meter(caller, source.Key.Tenant)
		defer done()
		dialer.Afford = afford
	}
	err = e.run(ctx, driver, config, dialer, use)
	// A driver that goes on after a failed query may have left something out.
	if refusal := dialer.Refusal(); refusal != nil {
		return refusal
	}
	if err != nil {
		return callersOr(caller, explain(ctx, driver, dialer, err))
	}
	return nil
}

// callersOr does not blame the source where the caller gave up first.
func callersOr(caller context.Context, failure *Failure) error {
	if err := caller.Err(); err != nil {
		return err
	}
	return failure
}

func (e *Engine) run(ctx context.Context, driver Driver, config Config, dialer *dial.Dialer, use func(context.Context, Conn) error) (err error) {
	defer func() {
		// The panic's value may hold what the server sent, so only its type is logged.
		if value := recover(); value != nil {
			e.options.Logger.Error("a driver panicked", "engine", config.Dialect, "type", fmt.Sprintf("%T", value), "stack", string(debug.Stack()))
			err = &Failure{ReasonOther, "the driver failed"}
		}
	}()
	conn, err := driver.Open(ctx, config, dialer)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return use(ctx, conn)
}

// admit waits for a place at the database, then for one of the tenant's, so that the queue at a
// slow database holds up none of the tenant's others. Tenants never wait for each other.
func (e *Engine) admit(ctx context.Context, source Source) (leave func(), err error) {
	database := strings.ToLower(source.Config.Address()) + "/" + source.Config.Database
	leaveDatabase, err := e.perDatabase.Enter(ctx, tenantDatabase{source.Key.Tenant, database})
	if err != nil {
		return nil, err
	}
	leaveTenant, err := e.perTenant.Enter(ctx, source.Key.Tenant)
	if err != nil {
		leaveDatabase()
		return nil, err
	}
	return func() { leaveTenant(); leaveDatabase() }, nil
}

type tenantDatabase struct{ tenant, database string }
