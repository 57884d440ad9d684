// Package demo makes a tenant with a small shop in SQLite files. All of it goes through the same
// adapter, pulls and intake as any tenant's.
package demo

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/catalog/label"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/usecase"
	"github.com/schemagate/schemagate/sources"
)

var (
	//go:embed shop.sql
	shopSQL string
	//go:embed migration.sql
	migrationSQL string
	//go:embed warehouse.sql
	warehouseSQL string
	//go:embed staging.sql
	stagingSQL string
)

const (
	slug = "demo"
	// actor is the installer in the audit log, as no caller can be.
	actor = "demo"
	// Until the last step the tenant has this name, by which an interrupted install is known as ours.
	unfinishedName = "Demo shop (being made)"
	finishedName   = "Demo shop"
)

type installer struct {
	usecase.Services
	tenant *catalog.Tenant
	admin  usecase.Admin
	dir    string
}

// ErrNameTaken means that somebody has a tenant of their own by the demo's name.
var ErrNameTaken = errors.New("there is a tenant demo that is not the demo's")

// Opens reports whether token is a key of the tenant demo.
func Opens(ctx context.Context, services usecase.Services, token string) (bool, error) {
	caller, err := services.Keys.Authenticate(ctx, token)
	if fault.Is(err, fault.Unauthenticated) {
		return false, nil
	} else if err != nil || caller.Operator {
		return false, err
	}
	tenant, err := services.Catalog.TenantByID(ctx, caller.TenantID)
	return err == nil && tenant.Slug == slug, err
}

// Install makes the tenant, with token as an admin's key and its databases in dir. Where it has
// made them before, it adds the key if need be, and leaves the rest as the user has changed it.
// Pulls must be running.
func Install(ctx context.Context, services usecase.Services, dir, token string) error {
	ctx = auth.With(ctx, auth.System(actor))
	tenant, err := services.Catalog.Tenant(ctx, slug)
	if err == nil && tenant.Name == unfinishedName {
		tenant, err = nil, services.Catalog.DeleteTenant(ctx, slug)
	}
	if err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	if tenant != nil {
		return installer{Services: services, tenant: tenant}.restoreKey(ctx, token)
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return err
	}
	// Loopback is allowed, so that the demo's admin can add a database of their own machine.
	tenant, err = services.Catalog.CreateTenant(ctx, slug, catalog.TenantSettings{Name: new(unfinishedName), AllowedNetworks: []string{"127.0.0.0/8", "::1"}})
	if err != nil {
		return err
	}
	admin, err := services.Caller(ctx, tenant, budget.NewBill(ctx)).Admin()
	if err != nil {
		return err
	}
	i := installer{services, tenant, admin, dir}
	for _, step := range []func(context.Context) error{i.addDatabases, i.addConsumers, i.addJobs} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("making the demo: %w", err)
		}
	}
	if _, err := services.Keys.Adopt(ctx, tenant.ID, "demo", auth.Admin, token); err != nil {
		return err
	}
	_, err = services.Catalog.UpdateTenant(ctx, slug, catalog.TenantSettings{Name: new(finishedName)})
	return err
}

// restoreKey never adds a key to a tenant that may be someone's own.
func (i installer) restoreKey(ctx context.Context, token string) error {
	if opens, err := Opens(ctx, i.Services, token); opens || err != nil {
		return err
	}
	entries, err := i.Keys.AuditLog(ctx, i.tenant.ID, time.Now(), math.MaxInt32)
	if err != nil {
		return err
	}
	madeHere := slices.ContainsFunc(entries, func(entry *auth.AuditEntry) bool { return entry.Actor == actor })
	if !madeHere || i.tenant.DeclaredBy == catalog.ByFile {
		return ErrNameTaken
	}
	_, err = i.Keys.Adopt(ctx, i.tenant.ID, "demo", auth.Admin, token)
	return err
}

func (i installer) file(name string) string { return filepath.Join(i.dir, name+".db") }

func (i installer) addDatabases(ctx context.Context) error {
	if err := os.MkdirAll(i.dir, 0o700); err != nil {
		return err
	}
	return cmp.Or(
		i.addDatabase(ctx, "shop", "checkout team", shopSQL, migrationSQL),
		i.addDatabase(ctx, "warehouse", "analytics team", warehouseSQL),
		i.addDatabase(ctx, "warehouse-staging", "analytics team", warehouseSQL+stagingSQL),
	)
}

// addDatabase pulls after each script, and only then gives the connection its schedule.
func (i installer) addDatabase(ctx context.Context, name, owner string, scripts ...string) error {
	if err := os.WriteFile(i.file(name), nil, 0o600); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", i.file(name))
	if err != nil {
		return err
	}
	defer db.Close()
	settings := catalog.Settings{Config: sources.Config{Dialect: sources.SQLite, Database: i.file(name)}, Owner: owner}
	if _, err := i.admin.CreateConnection(ctx, name, settings); err != nil {
		return err
	}
	for _, script := range scripts {
		if _, err := db.ExecContext(ctx, script); err != nil {
			return err
		}
		if run, err := i.Pulls.RunNow(ctx, i.tenant, schedule.ConnectionTask, name, true); err != nil {
			return err
		} else if run.Status != pull.Changed {
			return fmt.Errorf("the pull of %s ended %s: %s", name, run.Status, run.Message)
		}
	}
	_, err = i.admin.UpdateConnection(ctx, name, catalog.ConnectionPatch{Change: func(s *catalog.Settings) { s.Pull = &schedule.Plan{Schedule: "@hourly"} }})
	return err
}

var mappings = []*catalog.Mapping{
	{Name: "invoice-export", Owner: "finance team", Fields: sources.Mapping{"shop": {"orders": {"id", "total_cents", "placed_at"}, "payments": {"order_id", "amount_cents"}}}},
	{Name: "crm-sync", Owner: "marketing team", Fields: sources.Mapping{"shop": {"customers": {"id", "email", "full_name", "fax"}}}},
}

var notes = []struct {
	connection, table, field, description string
	tags                                  []string
}{
	{"shop", "orders", "", "One row for each checkout that was completed, paid or not.", []string{"core"}},
	{"shop", "orders", "total_cents", "What the customer pays, in euro cents, with tax and shipping and after coupons.", []string{"money"}},
	{"shop", "orders", "status", "unpaid, paid, shipped or cancelled.", nil},
	{"shop", "customers", "", "Everyone who has made an account. Guests are not in it.", []string{"core"}},
	{"shop", "customers", "email", "Verified at sign-up, and in lower case.", []string{"personal data"}},
	{"warehouse", "daily_revenue", "revenue", "Euros from orders that were not cancelled, by the day of the order.", []string{"money"}},
}

// rules are what a config file would have under assign.
var rules = []label.Rule{
	{Kind: asset.Table, Names: []string{"payment*", "refund*"}, Owner: "finance team", Tags: []string{"audited"}},
	{Kind: asset.Field, Names: []string{"*email*", "full_name", "street"}, Tags: []string{"personal data"}},
}

func (i installer) addConsumers(ctx context.Context) error {
	if err := i.Catalog.DeclareLabelRules(ctx, i.tenant, rules); err != nil {
		return err
	}
	for _, mapping := range mappings {
		if err := i.Catalog.SaveMapping(ctx, i.tenant, new(*mapping)); err != nil {
			return err
		}
	}
	view, err := i.Catalog.View(ctx, i.tenant.ID)
	if err != nil {
		return err
	}
	for _, note := range notes {
		snapshot, err := i.Catalog.Latest(ctx, view.Connection(note.connection))
		if err != nil {
			return err
		}
		table := snapshot.Asset(snapshot.Table(note.table))
		var target asset.Asset = table
		if note.field != "" {
			target = table.FieldAsset(table.Field(note.field))
		}
		if err := i.Catalog.Annotate(ctx, i.tenant, target, nil, catalog.AnnotationEdit{Description: &note.description, Tags: note.tags}); err != nil {
			return err
		}
	}
	return nil
}
