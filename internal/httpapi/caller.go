package httpapi

import (
	"context"
	"net/http"
	"strings"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/resolvers"
)

const tenantHeader = "X-Tenant"

type caller struct {
	auth.Principal
	// tenant is nil for an operator who named none.
	tenant *catalog.Tenant
}

// context carries the caller to resolvers and to the audit log.
func (c caller) context(r *http.Request) context.Context {
	noteCaller(r, c)
	return resolvers.WithTenant(auth.With(r.Context(), c.Principal), c.tenant)
}

// identify takes the caller from the Authorization header, or else from the catalog's cookie.
func (s *server) identify(r *http.Request) (caller, error) {
	token, err := s.token(r)
	if err != nil {
		return caller{}, err
	}
	c, err := s.authenticate(r.Context(), token)
	switch slug := r.Header.Get(tenantHeader); {
	case err != nil || slug == "":
	case c.Operator:
		if c.tenant, err = s.Catalog.Tenant(r.Context(), slug); err == nil {
			c.TenantID = c.tenant.ID
		}
	case slug != c.tenant.Slug:
		err = fault.New(fault.Forbidden, "X-Tenant names a tenant that is not the caller's")
	}
	return c, err
}

func (s *server) token(r *http.Request) (string, error) {
	if header := r.Header.Get("Authorization"); header != "" {
		if scheme, token, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
			return strings.TrimSpace(token), nil
		}
	} else if cookie, err := r.Cookie(sessionCookie); err == nil {
		return s.openSession(r, cookie)
	}
	return "", fault.New(fault.Unauthenticated, "send a key as `Authorization: Bearer KEY`")
}

func (s *server) authenticate(ctx context.Context, token string) (c caller, err error) {
	if s.OIDC == nil || !auth.IsJWT(token) {
		if c.Principal, err = s.Keys.Authenticate(ctx, token); err == nil && !c.Operator {
			c.tenant, err = s.Catalog.TenantByID(ctx, c.TenantID)
		}
		return c, err
	}
	var slug string
	if c.Principal, slug, err = s.OIDC.Authenticate(ctx, token); err != nil {
		return c, err
	}
	if c.tenant, err = s.Catalog.Tenant(ctx, slug); fault.Is(err, fault.NotFound) {
		return c, fault.New(fault.Forbidden, "the token names a tenant that does not exist")
	} else if err == nil {
		c.TenantID = c.tenant.ID
	}
	return c, err
}

// route runs a handler for a caller who has the role in some tenant, within that tenant's allowance.
func (s *server) route(role auth.Role, within *allowance, handle func(http.ResponseWriter, *http.Request, *catalog.Tenant) error) http.Handler {
	return s.plain(func(w http.ResponseWriter, r *http.Request) error {
		c, err := s.identify(r)
		if err != nil {
			return err
		}
		r = r.WithContext(c.context(r))
		if err := c.Require(role); err != nil {
			return err
		}
		if c.tenant == nil {
			return resolvers.ErrNoTenant
		}
		leave, err := within.enter(c.TenantID)
		if err != nil {
			return err
		}
		defer leave()
		return handle(w, r, c.tenant)
	})
}

func (s *server) operatorOnly(next http.Handler) http.Handler {
	return s.plain(func(w http.ResponseWriter, r *http.Request) error {
		c, err := s.identify(r)
		if err == nil {
			err = c.RequireOperator()
		}
		if err == nil {
			next.ServeHTTP(w, r)
		}
		return err
	})
}
