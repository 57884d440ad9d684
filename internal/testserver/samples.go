package testserver

import (
	"os"
	"regexp"
	"testing"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	script, err := os.ReadFile(PublicData(t, "samples/"+name))
	Must(t, err)
	return string(script)
}

// Pagila is the script of that sample database, for PostgreSQL.
func Pagila(t testing.TB) string { return sample(t, "pagila-schema.sql") }

// Sakila is the script of that sample database, for a MySQL database of the given name.
func Sakila(t testing.TB, database string) string {
	// DELIMITER is the command-line client's; the server finds the end of a routine by itself.
	script := regexp.MustCompile(`(?m)^DELIMITER.*$`).ReplaceAllString(sample(t, "sakila-mysql-schema.sql"), "")
	script = regexp.MustCompile(`(?m)(;;|//|\$\$)\s*$`).ReplaceAllString(script, ";")
	return regexp.MustCompile(`\bsakila\b`).ReplaceAllString(script, database)
}
