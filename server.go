// Command schemagate is a GraphQL gateway to the structure and the lineage of databases.
package main

import (
	"os"

	"github.com/schemagate/schemagate/internal/cli"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/mongodb"
	"github.com/schemagate/schemagate/sources/mysql"
	"github.com/schemagate/schemagate/sources/oracle"
	"github.com/schemagate/schemagate/sources/postgres"
	"github.com/schemagate/schemagate/sources/sqlite"
	"github.com/schemagate/schemagate/sources/sqlserver"
	"github.com/schemagate/schemagate/web"
)

// version is set by the Makefile. Without it, the module's own is shown.
var version string

func main() {
	os.Exit(cli.Main(os.Args[1:], &cli.Program{
		Version: version,
		Drivers: []sources.Driver{postgres.Driver{}, mysql.Driver{}, sqlserver.Driver{}, oracle.Driver{}, mongodb.Driver{}, sqlite.Driver{}},
		Pages:   web.Pages(),
		Stdin:   os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}))
}
