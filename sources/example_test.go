package sources_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/cache"
	"github.com/schemagate/schemagate/sources/sqlite"
)

// Without a cache, every call reads the database.
func Example() {
	config, remove := createShop()
	defer remove()

	ctx, shop := context.Background(), sources.Source{Config: config}
	engine := sources.NewEngine(sources.Options{Drivers: []sources.Driver{sqlite.Driver{}}})
	snapshot, _, err := engine.Discover(ctx, shop, sources.Live)
	if err != nil {
		log.Fatal(err)
	}
	for _, field := range snapshot.Table("customers").Fields {
		fmt.Println(field.Name)
	}

	mapping := sources.Mapping{"shop": {"customers": {"id", "emial"}}}
	issues, err := engine.Validate(ctx, mapping, map[string]sources.Source{"shop": shop}, sources.Live)
	if err != nil {
		log.Fatal(err)
	}
	for _, issue := range issues {
		fmt.Println(issue.Code, issue.Message)
	}
	// Output:
	// id
	// email
	// FIELD_NOT_FOUND table "customers" of source "shop" has no field "emial"; did you mean "email"?
}

// With a cache, a source that has a Key is read once.
func Example_cache() {
	config, remove := createShop()
	defer remove()

	snapshots, err := cache.New(cache.Options{}) // Set URL to share them through Redis or Valkey.
	if err != nil {
		log.Fatal(err)
	}
	defer snapshots.Close()
	engine := sources.NewEngine(sources.Options{Drivers: []sources.Driver{sqlite.Driver{}}, Cache: snapshots})
	shop := sources.Source{Key: sources.Key{Tenant: "acme", ID: "shop"}, Config: config}
	for range 2 {
		_, origin, err := engine.Discover(context.Background(), shop, sources.Cached)
		fmt.Println(origin, err)
	}
	issues, err := engine.Validate(context.Background(), sources.Mapping{"shop": {"customers": {"email"}}}, map[string]sources.Source{"shop": shop}, sources.Cached)
	fmt.Println(issues, err)
	// Output:
	// SOURCE <nil>
	// CACHE <nil>
	// [] <nil>
}

func createShop() (config sources.Config, remove func()) {
	dir, err := os.MkdirTemp("", "shop")
	if err != nil {
		log.Fatal(err)
	}
	config = sources.Config{Dialect: sources.SQLite, Database: filepath.Join(dir, "shop.db")}
	db, err := sql.Open("sqlite", config.Database)
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("create table customers (id integer primary key, email text)"); err != nil {
		log.Fatal(err)
	}
	return config, func() { _ = os.RemoveAll(dir) }
}
