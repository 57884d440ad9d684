package testserver

import _ "embed"

// Small schemas made of the cases that catalog readers get wrong.
var (
	// PostgresTraps also creates the account traps_reader, with the password "reader".
	//go:embed traps/postgres.sql
	PostgresTraps string
	//go:embed traps/mysql.sql
	MySQLTraps string
	// MongoTraps maps each collection to its documents, in Extended JSON.
	//go:embed traps/mongodb.json
	MongoTraps string
)
