package superset

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/sources"
)

var dialects = map[string]sources.Dialect{
	"postgresql": sources.PostgreSQL, "postgres": sources.PostgreSQL, "mysql": sources.MySQL, "mariadb": sources.MySQL,
	"mssql": sources.SQLServer, "oracle": sources.Oracle, "sqlite": sources.SQLite,
}

// locate finds where a dataset's names point. The address comes from an export of the dataset,
// since /database/ID/connection needs the right to edit databases.
func (p *pull) locate(ctx context.Context, d *dataset) (lineage.BIDatabase, error) {
	database, known := p.databases[d.Database.ID]
	if !known {
		export, err := p.client.Download(ctx, fmt.Sprintf("/api/v1/dataset/export/?q=!(%d)", d.ID))
		if status := bi.Status(err); err != nil && status != http.StatusForbidden && status != http.StatusNotFound {
			return database, err
		}
		database = parseURI(exportedURI(export))
		if database.Dialect = dialects[d.Database.Backend]; database.Dialect == "" {
			database.Scheme = bi.Slug(d.Database.Backend)
		}
		database = p.harvest.Locate(d.Database.Name, database)
		p.databases[d.Database.ID] = database
	}
	if database.Dialect == sources.MySQL {
		database.Database = cmp.Or(d.Schema, database.Database)
	} else {
		database.Database, database.Schema = cmp.Or(d.Catalog, database.Database), d.stored(d.Schema)
	}
	return database, nil
}

var uriLine = regexp.MustCompile(`(?m)^sqlalchemy_uri: '?(.*?)'?$`)

// exportedURI is empty where the export holds none.
func exportedURI(export []byte) string {
	archive, err := zip.NewReader(bytes.NewReader(export), int64(len(export)))
	if err != nil {
		return ""
	}
	names, _ := fs.Glob(archive, "*/databases/*.yaml")
	if len(names) != 1 {
		return ""
	}
	file, err := archive.Open(names[0])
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
func parseURI(uri string) lineage.BIDatabase {
	_, rest, _ := strings.Cut(uri, "://")
	address, options, _ := strings.Cut(rest, "?")
	parsed, err := url.Parse("db://" + address[strings.LastIndex(address, "@")+1:])
	if err != nil {
		return lineage.BIDatabase{}
	}
	port, _ := strconv.Atoi(parsed.Port())
	query, _ := url.ParseQuery(options)
	return lineage.BIDatabase{Host: parsed.Hostname(), Port: port, Database: cmp.Or(query.Get("service_name"), strings.TrimPrefix(parsed.Path, "/"))}
}
