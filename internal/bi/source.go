package bi

import (
	"cmp"
	"crypto/x509"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
)

// Tool is a BI product.
type Tool string

// The tools.
const (
	Superset Tool = "SUPERSET"
	Metabase Tool = "METABASE"
)

// Settings is all that is declared of a source. Its JSON form, which lacks the secret, is stored.
type Settings struct {
	Tool Tool `json:"tool"`
	// URL is the tool's address as people open it, with its path prefix if it has one.
	URL string `json:"url"`
	// User is empty where Secret is an API key.
	User   string         `json:"user,omitempty"`
	Secret sources.Secret `json:"-"`
	// CACertificate is PEM text that replaces the system's roots.
	CACertificate string         `json:"caCertificate,omitempty"`
	Owner         string         `json:"owner,omitempty"`
	Pull          *schedule.Plan `json:"pull,omitempty"`
}

// Source is one of a tenant's BI tools. Its Secret is always empty.
type Source struct {
	Settings
	catalog.Declaration
	TenantID string
	State    State
}

// freshAt is when the source was last read. One that never was ages from its creation.
func (s *Source) freshAt() time.Time {
	return cmp.Or(s.State.PulledAt, s.State.FormerlyPulledAt, s.CreatedAt)
}

// LastCheckedAt is zero while it has never been pulled.
func (s *Source) LastCheckedAt() time.Time { return s.State.PulledAt }

// Stale reports whether the last pull is older than the plan allows.
func (s *Source) Stale() bool { return s.Pull.Stale(s.freshAt(), now()) }

// State is what a source's pulls came to. The zero value is "never pulled".
type State struct {
	// PulledAt is when the last pull that succeeded began.
	PulledAt time.Time `json:"pulledAt,omitzero"`
	// FormerlyPulledAt is the PulledAt of the account that the source had before, until this one is pulled.
	FormerlyPulledAt time.Time `json:"formerlyPulledAt,omitzero"`
	// Failure is why the latest pull failed, and empty if it did not.
	Failure string `json:"failure,omitempty"`
	// Gaps are what the last pull that succeeded could not see.
	Gaps []string `json:"gaps,omitempty"`
	// Notes are what it left out and was not expected to see.
	Notes []string `json:"notes,omitempty"`
	// Databases are those that it found in use, of the engines that a connection can have.
	Databases []Database `json:"databases,omitempty"`
}

const (
	maxSecretBytes  = 16 << 10
	maxAuthorityPEM = 256 << 10
)

// Check reports the first setting that cannot work, as a fault.
func (s *Settings) Check() error {
	switch {
	case s.Tool != Superset && s.Tool != Metabase:
		return fault.New(fault.BadUserInput, "tool must be %s or %s", Superset, Metabase)
	case s.Tool == Superset && s.User == "":
		return fault.New(fault.BadUserInput, "Superset needs a user, whose password is the secret")
	case s.Secret == "":
		return fault.New(fault.BadUserInput, "secret is required: the user's password, or an API key")
	case len(s.Secret) > maxSecretBytes || len(s.CACertificate) > maxAuthorityPEM:
		return fault.New(fault.LimitExceeded, "a secret takes at most %d KiB, and caCertificate %d KiB", maxSecretBytes>>10, maxAuthorityPEM>>10)
	case s.User == "" && strings.ContainsFunc(strings.TrimSpace(string(s.Secret)), unicode.IsControl):
		return fault.New(fault.BadUserInput, "an API key must be one line")
	case s.CACertificate != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(s.CACertificate)):
		return fault.New(fault.BadUserInput, "caCertificate holds no PEM certificate")
	}
	return cmp.Or(checkURL(s.baseURL()), checkPlan(s.Pull), catalog.CheckLine("owner", s.Owner), catalog.CheckLine("user", s.User))
}

// baseURL has no slash at its end.
func (s *Settings) baseURL() string { return strings.TrimRight(strings.TrimSpace(s.URL), "/") }

// checkURL never repeats the address, which may hold a password.
func checkURL(address string) error {
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "":
		return fault.New(fault.BadUserInput, "url must be an http or https address, such as https://bi.example.com")
	case parsed.User != nil:
		return fault.New(fault.BadUserInput, "url cannot hold a user or a password: set user and secret")
	case strings.ContainsAny(address, "?# "):
		return fault.New(fault.BadUserInput, "url must be the tool's own address, with no query, fragment or space")
	}
	return catalog.CheckLine("url", address)
}

func checkPlan(plan *schedule.Plan) error {
	if plan == nil {
		return nil
	}
	if plan.BatchSize != 0 || plan.Concurrency != 0 || plan.AccountsSchedule != "" || plan.QueryLog != nil && *plan.QueryLog || plan.StatementWindow != 0 {
		return fault.New(fault.BadUserInput, "pull: batchSize, concurrency, accountsSchedule, queryLog and statementWindow are for connections only")
	}
	if err := plan.Check(); err != nil {
		return fault.New(fault.BadUserInput, "pull: %v", err)
	}
	return nil
}

// sameAccount reports whether both settings sign in to one tool in one way.
func (s *Settings) sameAccount(other Settings) bool {
	return s.Tool == other.Tool && s.baseURL() == other.baseURL() && s.User == other.User && s.CACertificate == other.CACertificate
}
