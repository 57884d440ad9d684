package superset

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/sources"
)

// locate finds where a dataset's names point. The address comes from an export of the dataset,
// since /database/ID/connection needs the right to edit databases.
func (p *pull) locate(ctx context.Context, d *dataset) (bi.Database, error) {
	database, known := p.databases[d.Database.ID]
	if !known {
		export, err := p.client.Download(ctx, fmt.Sprintf("/api/v1/dataset/export/?q=!(%d)", d.ID))
		if status := bi.Status(err); err != nil && status != http.StatusForbidden && status != http.StatusNotFound {
			return database, err
		}
		uri := exportedURI(export)
		database = parseURI(uri)
		database.Dialect, _ = sources.DialectOf(d.Database.Backend)
		if database.Dialect == "" {
			database.Scheme = bi.Slug(d.Database.Backend)
			database = inWarehouse(database, uri)
		}
		database = p.harvest.Locate(d.Database.Name, database, p.harvest.Gap)
		p.databases[d.Database.ID] = database
		p.harvest.Keep(len(uri)) // The address is a part of it.
	}
	return within(database, d.Catalog, d.Schema), nil
}

// databaseRef is how a dataset or a query names its database.
type databaseRef struct {
	ID   int
	Name string `json:"database_name"`
	// Backend is told only of a dataset's.
	Backend string
}

// locateQuery finds the database that a query runs on. Of one with no dataset, Superset shows only the name.
func (p *pull) locateQuery(ref databaseRef, purpose bi.Purpose) bi.Database {
	if database, known := p.databases[ref.ID]; known {
		return database
	}
	return p.harvest.Locate(ref.Name, bi.Database{}, p.harvest.ReportOn(purpose))
}

// within is where unqualified names point once a catalog and a schema are chosen. Either may be empty.
func within(database bi.Database, catalog, schema string) bi.Database {
	traits := database.Grammar().Traits()
	if traits.SchemaIsDatabase {
		database.Database = cmp.Or(schema, database.Database)
		return database
	}
	if traits.Lake || traits.Driverless { // Its address may end in catalog/schema.
		var usual string
		database.Database, usual, _ = strings.Cut(database.Database, "/")
		schema = cmp.Or(schema, usual)
	}
	database.Database, database.Schema = cmp.Or(catalog, database.Database), stored(traits.Dialect, schema)
	return database
}

// inWarehouse gives the Database as catalog/schema where a warehouse's URI has those elsewhere.
func inWarehouse(database bi.Database, uri string) bi.Database {
	switch traits := database.Grammar().Traits(); {
	case traits.Serverless: // The project stands in the host's place.
		database.Database = database.Host + "/" + database.Database
	case traits.DefaultCatalogs != nil && !traits.SchemaIsDatabase: // The path is a schema.
		_, options, _ := strings.Cut(uri, "?")
		query, _ := url.ParseQuery(options)
		database.Database = cmp.Or(query.Get("catalog"), query.Get("catalog_name")) + "/" + cmp.Or(query.Get("schema"), database.Database)
	}
	return database
}

// stored undoes SQLAlchemy's habit of giving in lower case the names that an engine folds to capitals.
func stored(dialect sources.Dialect, name string) string {
	if dialect.Traits().Tables == sources.FoldUpper && name == strings.ToLower(name) {
		return strings.ToUpper(name)
	}
	return name
}

var uriLine = regexp.MustCompile(`(?m)^sqlalchemy_uri: '?(.*?)'?$`)

// exportedURI is empty where the export holds none.
func exportedURI(export []byte) string {
	archive, err := zip.NewReader(bytes.NewReader(export), int64(len(export)))
	if err != nil {
		return ""
	}
	// As a file system, the archive would first index every folder of every name.
	files := slices.DeleteFunc(archive.File, func(file *zip.File) bool {
		matched, _ := path.Match("*/databases/*.yaml", file.Name)
		return !matched
	})
	if len(files) != 1 {
		return ""
	}
	file, err := files[0].Open()
	if err != nil {
		return ""
	}
	defer file.Close()
	const maxBytes = 1 << 20
	text, _ := io.ReadAll(io.LimitReader(file, maxBytes))
	if line := uriLine.FindSubmatch(text); line != nil {
		return string(line[1])
	}
	return ""
}

// parseURI keeps just the address from a SQLAlchemy URI, whose scheme and user need not be a URL's.
func parseURI(uri string) bi.Database {
	_, rest, _ := strings.Cut(uri, "://")
	address, options, _ := strings.Cut(rest, "?")
	parsed, err := url.Parse("db://" + address[strings.LastIndex(address, "@")+1:])
	if err != nil {
		return bi.Database{}
	}
	port, _ := strconv.Atoi(parsed.Port())
	query, _ := url.ParseQuery(options)
	database := bi.Database{Host: parsed.Hostname(), Port: port, Database: cmp.Or(query.Get("service_name"), strings.TrimPrefix(parsed.Path, "/"))}
	if !strings.Contains(address, "@") {
		return database
	}
	return database.AsUser(address[:strings.IndexAny(address, ":@")])
}
