package cli

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/schemagate/schemagate/internal/check/database"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dburl"
	"github.com/schemagate/schemagate/sources/dial"
)

// ownDatabase is one that a command reads itself. It is a driver that opens that database whatever it is
// asked for, so that neither a socket nor a password has to pass through a Config or a store.
type ownDatabase struct {
	sources.Driver
	dburl.Target
	// heedsPath has reads report the URL's search path.
	heedsPath bool

	mu       sync.Mutex
	withheld []sources.Withheld
	// knowsWithheld is false where the engine may hide tables and not say so.
	knowsWithheld bool
}

// databaseAt does not contact it. The password and the certificate's file may be empty.
func (p *Program) databaseAt(address, password, certificate string) (*ownDatabase, error) {
	target, err := dburl.Parse(address, dburl.Options{Password: password, CAFile: certificate})
	if err != nil {
		return nil, err
	}
	for _, driver := range p.Drivers {
		if driver.Dialect() == target.Config.Dialect {
			return &ownDatabase{Driver: driver, Target: target}, nil
		}
	}
	return nil, fmt.Errorf("there is no driver for %s", target.Config.Dialect.Traits().Title)
}

// Open fails for an account that is kept from every table, since any answer would pass the database off as empty.
func (d *ownDatabase) Open(ctx context.Context, _ sources.Config, dialer *dial.Dialer) (sources.Conn, error) {
	conn, err := d.Target.Open(ctx, d.Driver, dialer)
	if err != nil {
		return nil, err
	}
	if setter, able := conn.(sources.PathSetter); able && d.heedsPath {
		setter.SetSearchPath(d.SearchPath)
	}
	if err := d.checkSight(ctx, conn); err != nil {
		_ = conn.Close(ctx)
		return nil, err
	}
	return conn, nil
}

// Grace passes on the driver's, if it is a [sources.Canceller].
func (d *ownDatabase) Grace() time.Duration {
	if canceller, is := d.Driver.(sources.Canceller); is {
		return canceller.Grace()
	}
	return 0
}

func (d *ownDatabase) checkSight(ctx context.Context, conn sources.Conn) error {
	lister, able := conn.(sources.WithheldLister)
	if !able {
		return nil
	}
	withheld, err := lister.Withheld(ctx)
	if err != nil {
		return err
	}
	d.mu.Lock()
	d.withheld, d.knowsWithheld = withheld, true
	d.mu.Unlock()
	if len(withheld) == 0 {
		return nil
	}
	if _, seen, err := conn.List(ctx); err != nil || len(seen) > 0 {
		return err
	}
	return &sources.Failure{Reason: sources.ReasonPermission, Detail: oneLine("it sees no table, and " + d.unseen())}
}

// unseen says what the latest session could not see and how to mend that, or nothing.
func (d *ownDatabase) unseen() string {
	const mostNamed = 5
	d.mu.Lock()
	defer d.mu.Unlock()
	var grants []string
	tables := 0
	for i, w := range d.withheld {
		if tables += w.Tables; i < mostNamed {
			grants = append(grants, w.Grant)
		}
	}
	if more := len(d.withheld) - len(grants); more > 0 {
		grants = append(grants, "and the same for "+plural(more, "more schema"))
	}
	switch advice := " from this account; to show them: " + strings.Join(grants, "; "); {
	case len(grants) == 0:
		return ""
	case tables == 0:
		return "tables may be hidden" + advice
	default:
		return "the server hides " + plural(tables, "table") + advice
	}
}

func (d *ownDatabase) source() sources.Source { return sources.Source{Config: d.Config} }

func (d *ownDatabase) engine() *sources.Engine {
	return sources.NewEngine(sources.Options{Drivers: []sources.Driver{d}})
}

func (d *ownDatabase) read() (*database.Reading, error) {
	// The command ends soon, and keeps nearly all that it reads.
	debug.SetGCPercent(400)
	return database.Read(context.Background(), d.engine(), d.source())
}

// readDatabase takes what an error is to call it, since its URL is not to be shown. unseen is as [ownDatabase.unseen].
func (p *Program) readDatabase(what, address, password, certificate string) (reading *database.Reading, unseen string, err error) {
	db, err := p.databaseAt(address, password, certificate)
	if err == nil {
		reading, err = db.read()
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", what, err)
	}
	return reading, db.unseen(), nil
}

// upload is a StructureInput.
func upload(reading *database.Reading) (map[string]string, error) {
	encoded, err := reading.Encode()
	return map[string]string{"json": encoded}, err
}
