package sources

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/sources/dial"
)

// Driver connects to one database product.
type Driver interface {
	Dialect() Dialect
	// Open signs in. Every socket must come from dialer, which closes them all when ctx ends.
	Open(ctx context.Context, config Config, dialer *dial.Dialer) (Conn, error)
	// Explain maps one of the product's errors to a failure, or returns nil to leave it to the
	// Engine, which knows network and TLS errors.
	Explain(err error) *Failure
}

// Canceller is a Driver that must tell the server to stop when ctx ends. It returns by itself then,
// and the dialer stays open for as long as Grace.
type Canceller interface {
	Grace() time.Duration
}

// Conn is a session with a database, used by one goroutine. System objects never leave it.
type Conn interface {
	// Read returns the selected tables, and may return others too. A selected partition brings its
	// parent. The caller owns the result.
	Read(ctx context.Context, selection Selection) (*Structure, error)
	// List names the tables that a whole Read would return, without reading their fields.
	List(ctx context.Context) (NameRules, []TableID, error)
	// Describe reports on the server and the account.
	Describe(ctx context.Context) (ServerInfo, error)
	Close(ctx context.Context) error
}

// ServerInfo is what a connection test learns.
type ServerInfo struct {
	Version string
	// ExcessPrivileges are rights that the account has and does not need, such as superuser.
	ExcessPrivileges []string
}

// Selection picks tables to read. The zero value is all of them.
type Selection struct {
	// Names are as a user typed them.
	Names []string
	// IDs are exact.
	IDs []TableID
	// Objects asks for the tables' objects too and, with all tables, for those that belong to none.
	Objects bool
	// Standalone asks for all objects that belong to no table.
	Standalone bool
}

// All reports whether the whole catalog is wanted.
func (s Selection) All() bool { return len(s.Names) == 0 && len(s.IDs) == 0 && !s.Standalone }

// Candidates lists, sorted and once each, every table that the selection may stand for; it can be
// empty. Under IgnoreCase a driver must compare them without regard to case.
func (s Selection) Candidates(rules NameRules) []TableID {
	ids := slices.Clone(s.IDs)
	for _, name := range s.Names {
		ids = append(ids, rules.Candidates(name)...)
	}
	// No catalog holds such a name, and servers reject it with an error.
	ids = slices.DeleteFunc(ids, func(id TableID) bool {
		name := id.Namespace + id.Name
		return id.Name == "" || strings.ContainsRune(name, 0) || strings.ToValidUTF8(name, "") != name
	})
	slices.SortFunc(ids, TableID.Compare)
	return slices.Compact(ids)
}

// The interfaces below are optional abilities of a Conn.

// FieldProber looks beyond a sample.
type FieldProber interface {
	// Probe looks for each dotted name within a time budget. The result holds true for those that
	// exist, false for those that certainly do not, and nothing for the undecided.
	Probe(ctx context.Context, table TableID, fields []string) (map[string]bool, error)
}

// Fingerprinter tells cheaply which namespaces have changed.
type Fingerprinter interface {
	// Fingerprints has an entry for each namespace that Read would return tables of. Where an entry
	// is unchanged, so is everything that Read returns for that namespace, and so are its views.
	// An entry covers [Structure.Kinds] too, and a namespace with only objects has one.
	Fingerprints(ctx context.Context) (map[string]string, error)
}

// Account is a database account that has rights in the connected database.
type Account struct {
	Name     string    `json:"name"`
	Admin    bool      `json:"admin,omitempty"`
	Readable []TableID `json:"readable,omitempty"`
}

// AccountLister lists accounts, never their password hashes, nor those of a shared server's other databases.
type AccountLister interface {
	Accounts(ctx context.Context) ([]Account, error)
}

// ViewDefinition is what the engine knows of a view's sources.
type ViewDefinition struct {
	View TableID
	// SQL is a SELECT or a CREATE VIEW, or empty where it could not be read. Its literals are data:
	// never store or log it.
	SQL string
	// Dependencies is the engine's own record.
	Dependencies []Ref
	// Objects are the routines and types in that record.
	Objects []ObjectID
	// FieldsRecorded is set where Dependencies lists every field that the view reads.
	FieldsRecorded bool
	// Problem says why SQL is empty.
	Problem string
}

// ViewReader reads the definitions of all views, without waiting long for a lock.
type ViewReader interface {
	Views(ctx context.Context) ([]ViewDefinition, error)
}

// Code is the text of something that runs inside the database, other than a view.
type Code struct {
	// Of is an object that Read returns.
	Of Ref
	// SQL is a whole CREATE statement for a routine or a trigger. For any other object it is its
	// expressions over its table's row, with commas between. Its literals are data: never store or log it.
	SQL string
	// Bound is the engine's record of what it holds by id, and so will not drop without CASCADE.
	Bound []Ref
	// Named is the engine's record of what it finds by name. It may lack fields.
	Named []Ref
	// Problem says why SQL is empty and, where a grant would help, names it.
	Problem string
}

// CodeReader reads all code, without waiting long for a lock: every routine, trigger and policy, and
// each other object that uses more than the columns that it lists itself.
type CodeReader interface {
	Code(ctx context.Context) ([]Code, error)
}

// UnseenUseLister lists the tables and fields that something depends on which is no view of
// [ViewReader]'s, such as a view that the account cannot see. It does not say what that is.
type UnseenUseLister interface {
	UnseenUses(ctx context.Context) ([]Ref, error)
}

// Withheld stands for tables that the account cannot see, and so that no Read returns.
type Withheld struct {
	// Namespace is empty where they may be anywhere in the database.
	Namespace string
	// Tables is 0 where the server does not say whether there are any.
	Tables int
	// Grant is the statement that would show them.
	Grant string
}

// WithheldLister tells a database that has no more tables from one that hides some.
type WithheldLister interface {
	Withheld(ctx context.Context) ([]Withheld, error)
}

// PathSetter is told of a client's own search path. Later reads report it ahead of the database's.
type PathSetter interface {
	SetSearchPath(namespaces []string)
}

// Counter runs an operator's query in a read-only transaction.
type Counter interface {
	// Count binds from and to as the query's two parameters, and returns its single number.
	Count(ctx context.Context, query string, from, to time.Time) (int64, error)
}
