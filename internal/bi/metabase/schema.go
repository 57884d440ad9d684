package metabase

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/sources"
)

type database struct {
	Name, Engine string
	Audit        bool `json:"is_audit"`
	Sample       bool `json:"is_sample"`
	// Details is shown only to those who may edit the database.
	Details struct {
		Host, Port, User, DBName, DB, SID, Catalog, Account any
		Service                                             any `json:"service-name"`
		Project                                             any `json:"project-id"`
		// OwnProject is that of the service account.
		OwnProject any `json:"project-id-from-credentials"`
	}

	place *bi.Database
}

// database reports false for one that is deleted or hidden.
func (p *pull) database(id int) (bi.Database, bool) {
	d := fetch(p, p.databases, "database", id)
	if d == nil {
		return bi.Database{}, false
	}
	if d.place == nil {
		d.place = new(p.harvest.Locate(d.Name, d.address(), p.harvest.Gap))
	}
	return *d.place, true
}

func (d *database) address() bi.Database {
	port, _ := strconv.Atoi(fmt.Sprint(d.Details.Port)) // a number or a string
	dialect, _ := sources.DialectOf(d.Engine)
	place := bi.Database{
		Dialect: dialect, Host: strings.TrimSpace(text(d.Details.Host)), Port: port,
		Database: cmp.Or(text(d.Details.DBName), text(d.Details.DB), text(d.Details.Service), text(d.Details.SID), text(d.Details.Catalog)),
	}
	if place.Dialect == "" {
		place.Scheme, place.Host = bi.Slug(d.Engine), cmp.Or(place.Host, strings.TrimSpace(text(d.Details.Account)))
		place.Database = cmp.Or(place.Database, text(d.Details.Project), text(d.Details.OwnProject))
	}
	if place.Grammar() == "" || d.Sample {
		// The details of other products, such as H2, may be whole connection strings.
		place = bi.Database{Scheme: bi.Slug(d.Engine), Database: bi.Slug(d.Name)}
	} else if strings.ContainsAny(place.Host, "@/?; ") || strings.ContainsAny(place.Database, "?;") {
		place = bi.Database{Dialect: place.Dialect, Scheme: place.Scheme}
	}
	return place.AsUser(text(d.Details.User))
}

// auditDatabase is the id of the database behind the paid editions' usage analytics.
const auditDatabase = 13371337

// isAudit reports a card on Metabase's own records. No connection is to that database, and
// Metabase hides its address, and often its tables, from administrators too.
func (p *pull) isAudit(c *card) bool {
	if c.Database == auditDatabase {
		return true
	}
	d := fetch(p, p.databases, "database", c.Database)
	return d != nil && d.Audit
}

type table struct {
	Database     int `json:"db_id"`
	Schema, Name string
}

// table reports false for one that is deleted or hidden.
func (p *pull) table(id int) (bi.Origin, bool) {
	t := fetch(p, p.tables, "table", id)
	if t == nil {
		return bi.Origin{}, false
	}
	place, known := p.database(t.Database)
	schema := t.Schema
	if catalog, within, isPath := strings.Cut(schema, "."); isPath && place.Grammar().Traits().Lake { // One of several catalogs.
		place.Database, schema = catalog, within
	}
	return bi.Origin{Database: place, Table: sources.TableID{Namespace: schema, Name: t.Name}}, known
}

type field struct {
	Name  string
	Table int `json:"table_id"`
	// Path is set for a key inside a JSON column or a document.
	Path   []any `json:"nfc_path"`
	Target int   `json:"fk_target_field_id"`
	// Dimensions may have a foreign key shown as a field of the table that it points to.
	Dimensions any
}

func (f *field) column(dialect sources.Dialect) string {
	if len(f.Path) == 0 {
		return f.Name
	}
	if !dialect.Traits().Documents {
		return text(f.Path[0])
	}
	steps := make([]string, len(f.Path))
	for i, step := range f.Path {
		steps[i] = text(step)
	}
	return strings.Join(steps, ".")
}

// definition is a segment or a measure: clauses that are saved under a name.
type definition struct{ Definition any }

const snippetResource = "native-query-snippet"

type snippet struct {
	Content string
	Tags    any `json:"template_tags"`
}
