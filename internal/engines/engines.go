// Package engines lists the products that the gateway knows. Importing a product's package
// registers its dialect, so one that has no driver needs only a blank import here.
package engines

import (
	"github.com/schemagate/schemagate/sources"
	_ "github.com/schemagate/schemagate/sources/bigquery" // no driver
	"github.com/schemagate/schemagate/sources/mongodb"
	"github.com/schemagate/schemagate/sources/mysql"
	"github.com/schemagate/schemagate/sources/oracle"
	"github.com/schemagate/schemagate/sources/postgres"
	_ "github.com/schemagate/schemagate/sources/redshift"  // no driver
	_ "github.com/schemagate/schemagate/sources/snowflake" // no driver
	_ "github.com/schemagate/schemagate/sources/spark"     // no driver
	"github.com/schemagate/schemagate/sources/sqlite"
	"github.com/schemagate/schemagate/sources/sqlserver"
	"github.com/schemagate/schemagate/sources/trino"
)

// Drivers are in the order in which forms offer them.
func Drivers() []sources.Driver {
	return []sources.Driver{postgres.Driver{}, mysql.Driver{}, sqlserver.Driver{}, oracle.Driver{}, mongodb.Driver{}, trino.Driver{}, sqlite.Driver{}}
}
