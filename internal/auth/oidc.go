package auth

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"

	"github.com/schemagate/schemagate/internal/fault"
)

// OIDCSettings say which tokens to trust, and how their claims map to a tenant and a role.
type OIDCSettings struct {
	Issuer   string
	Audience string
	// TenantClaim holds a tenant's slug. A dotted name reaches into nested claims.
	TenantClaim string
	// RoleClaim holds a text or a list of texts, such as groups.
	RoleClaim string
	// Roles maps the claim's values to roles. Without it, the values are the roles' own names.
	Roles map[string]Role
}

// OIDC checks bearer tokens of one issuer. No token makes its holder the operator.
type OIDC struct {
	settings  OIDCSettings
	logger    *slog.Logger
	verifier  atomic.Pointer[oidc.IDTokenVerifier]
	discovery singleflight.Group
}

// NewOIDC contacts the issuer only at the first token, so that its outage cannot stop start-up.
func NewOIDC(settings OIDCSettings, logger *slog.Logger) (*OIDC, error) {
	if settings.Audience == "" {
		return nil, errors.New("an OIDC issuer needs an audience, or its tokens for any other application would pass")
	}
	for _, role := range settings.Roles {
		if !slices.Contains(Roles, role) {
			return nil, errors.New("an OIDC role must be READER, EDITOR, PRODUCER or ADMIN")
		}
	}
	return &OIDC{settings: settings, logger: logger}, nil
}

// IsJWT tells a token from a key, which has no dots.
func IsJWT(token string) bool {
	return strings.HasPrefix(token, "eyJ") && strings.Count(token, ".") == 2
}

func (o *OIDC) discover() (any, error) {
	ctx := oidc.ClientContext(context.Background(), &http.Client{Timeout: 5 * time.Second})
	provider, err := oidc.NewProvider(ctx, o.settings.Issuer)
	if err != nil {
		o.logger.Error("the OIDC issuer cannot be read", "error", err)
		return nil, fault.New(fault.Unavailable, "the OIDC issuer cannot be reached; try again")
	}
	o.verifier.Store(provider.VerifierContext(ctx, &oidc.Config{ClientID: o.settings.Audience}))
	return nil, nil
}

// Authenticate returns the caller, without a TenantID, and the slug of their tenant.
func (o *OIDC) Authenticate(ctx context.Context, token string) (Principal, string, error) {
	if o.verifier.Load() == nil {
		if _, err, _ := o.discovery.Do("", o.discover); err != nil {
			return Principal{}, "", err
		}
	}
	verified, err := o.verifier.Load().Verify(ctx, token)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return Principal{}, "", fault.New(fault.Unauthenticated, "the token has expired")
	}
	var claims map[string]any
	if err != nil || verified.Claims(&claims) != nil {
		return Principal{}, "", fault.New(fault.Unauthenticated, "the token's signature, issuer or audience is not the expected one")
	}
	slugs := claimTexts(claims, o.settings.TenantClaim)
	if len(slugs) != 1 {
		return Principal{}, "", fault.New(fault.Forbidden, "the token's claim %q must name one tenant", o.settings.TenantClaim)
	}
	granted := claimTexts(claims, o.settings.RoleClaim)
	for _, role := range []Role{Admin, Editor, Reader, Producer} {
		if slices.ContainsFunc(granted, func(value string) bool { return o.grants(value, role) }) {
			return Principal{Role: role, Name: "user " + verified.Subject}, slugs[0], nil
		}
	}
	return Principal{}, "", fault.New(fault.Forbidden, "the token's claim %q grants no role", o.settings.RoleClaim)
}

func (o *OIDC) grants(value string, role Role) bool {
	if len(o.settings.Roles) > 0 {
		return o.settings.Roles[value] == role
	}
	return strings.EqualFold(value, string(role))
}

// claimTexts tries the name whole first, since namespaced claims are URLs and hold dots.
func claimTexts(claims map[string]any, name string) (texts []string) {
	switch value := claims[name].(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			if text, ok := item.(string); ok {
				texts = append(texts, text)
			}
		}
		return texts
	}
	outer, inner, _ := strings.Cut(name, ".")
	if nested, ok := claims[outer].(map[string]any); ok {
		return claimTexts(nested, inner)
	}
	return nil
}
