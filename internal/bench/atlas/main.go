// Command atlas reads the PostgreSQL database at a URL with Atlas's InspectRealm, and prints the
// seconds taken and the number of columns. It is a module of its own, to keep Atlas out of ours.
package main

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"time"

	"ariga.io/atlas/sql/postgres"
	_ "github.com/jackc/pgx/v5/stdlib"
)

func main() {
	began := time.Now()
	columns, err := inspect(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(began).Seconds(), columns)
}

func inspect(url string) (columns int, err error) {
	db, err := sql.Open("pgx", url)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	driver, err := postgres.Open(db)
	if err != nil {
		return 0, err
	}
	realm, err := driver.InspectRealm(context.Background(), nil)
	if err != nil {
		return 0, err
	}
	for _, schema := range realm.Schemas {
		for _, table := range schema.Tables {
			columns += len(table.Columns)
		}
	}
	return columns, nil
}
