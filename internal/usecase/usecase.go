// Package usecase is what callers can do, whichever way they come in. Each use case is a method of the
// role that it needs, and a role can be had only from [Caller], which checks it.
package usecase

import (
	"context"
	"log/slog"

	"github.com/schemagate/schemagate/internal/alert"
	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/check/database"
	"github.com/schemagate/schemagate/internal/dbt"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage/feeds"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/search"
	"github.com/schemagate/schemagate/sources"
)

// Services are the domain, which trusts whoever calls it.
type Services struct {
	Catalog *catalog.Service
	Keys    *auth.Keys
	Pulls   *pull.Service
	Alerts  *alert.Service
	Lineage *feeds.Lineage
	BI      *bi.Service
	DBT     *dbt.Service
	Search  *search.Service
	// Baselines are the databases as checks last read them.
	Baselines *database.Baselines
	Logger    *slog.Logger
	// Engines are the products that have a driver.
	Engines []*sources.Traits
}

// ErrNoTenant is the error of an operator who asks about a tenant without naming one.
var ErrNoTenant = fault.New(fault.BadUserInput, "the operator's key needs a tenant here: send `X-Tenant: SLUG`")

// scope is one caller's work in one tenant.
type scope struct {
	services *Services
	tenant   *catalog.Tenant
	bill     *budget.Bill
	loaded   Memo
}

// Caller is a principal in a tenant, for the time of one answer: it loads each thing once, so take
// a new one after a change. It is safe for concurrent use.
type Caller struct {
	principal auth.Principal
	scope     *scope
}

// The roles, each with the use cases of those that it includes.
type (
	// Reader asks about the tenant.
	Reader struct{ *scope }
	// Editor writes what people know.
	Editor struct{ Reader }
	// Admin declares the tenant's sources.
	Admin struct{ Editor }
	// Producer sends lineage.
	Producer struct{ *scope }
)

// Caller is the context's principal. The tenant is nil for an operator who named none.
func (s *Services) Caller(ctx context.Context, tenant *catalog.Tenant, bill *budget.Bill) Caller {
	return Caller{auth.From(ctx), &scope{services: s, tenant: tenant, bill: bill}}
}

// as is the one check of the caller's role.
func (c Caller) as(role auth.Role) (*scope, error) {
	if err := c.principal.Require(role); err != nil {
		return nil, err
	}
	if c.scope.tenant == nil {
		return nil, ErrNoTenant
	}
	return c.scope, nil
}

// Reader refuses a caller who is none.
func (c Caller) Reader() (Reader, error) {
	s, err := c.as(auth.Reader)
	return Reader{s}, err
}

// Editor refuses a caller who is none.
func (c Caller) Editor() (Editor, error) {
	s, err := c.as(auth.Editor)
	return Editor{Reader{s}}, err
}

// Admin refuses a caller who is none.
func (c Caller) Admin() (Admin, error) {
	s, err := c.as(auth.Admin)
	return Admin{Editor{Reader{s}}}, err
}

// Producer refuses a caller who is none.
func (c Caller) Producer() (Producer, error) {
	s, err := c.as(auth.Producer)
	return Producer{s}, err
}
