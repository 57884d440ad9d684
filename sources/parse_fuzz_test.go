package sources_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/schemagate/schemagate/sources"
)

func FuzzParseURL(f *testing.F) {
	for _, rest := range []string{"db/shop", "db:5432/shop?sslmode=require", "[::1]:1/a%2Fb?authSource=admin&replicaSet=r", "a,b/shop#", "db:99999/?database=x&tls=%"} {
		f.Add("postgres", "p@ss/word", rest)
		f.Add("mongodb+srv", "", rest)
	}
	f.Fuzz(func(t *testing.T, scheme, password, rest string) {
		_, _ = sources.ParseURL(scheme + rest)
		if dialect, known := sources.DialectOf(scheme); !known || dialect == sources.SQLite {
			return
		}
		const mark = "Zq7marked"
		config, err := sources.ParseURL(scheme + "://" + url.UserPassword("app", mark+password).String() + "@" + rest)
		switch {
		case strings.Contains(rest, mark):
		case err != nil && strings.Contains(err.Error(), mark):
			t.Errorf("the error shows the password: %v", err)
		case err == nil && !strings.Contains(rest, "@") && string(config.Password) != mark+password:
			t.Errorf("the password became %q", string(config.Password))
		}
	})
}

func FuzzTableNames(f *testing.F) {
	f.Add("public", "users", `"public" . "users"`)
	f.Add("a.b", `q"t`, "shop..[a]]b]")
	f.Add("dbo", " padded ", "`unclosed")
	f.Fuzz(func(t *testing.T, namespace, name, typed string) {
		if namespace == "" || name == "" || !utf8.ValidString(namespace) || !utf8.ValidString(name) {
			return
		}
		for _, dialect := range everyDialect {
			rules, id := stockRules(dialect), sources.TableID{Namespace: namespace, Name: name}
			if rules.DefaultNamespace == "" {
				id.Namespace = ""
			}
			snapshot := sources.NewSnapshot(sources.Structure{Rules: rules, Tables: []sources.Table{{TableID: id, Fields: []sources.Field{{Name: name}}}}}, time.Now())
			table := snapshot.TableAt(id)
			if snapshot.Table(table.Label()) != table || table.Field(name) == nil {
				t.Errorf("%s: %q or its field is not found by the name that is shown", dialect, table.Label())
			}
			if snapshot.Table(typed) == nil && slices.Contains(rules.Candidates(typed), id) {
				t.Errorf("%s: %q is a candidate for %q, and is not found", dialect, table.Label(), typed)
			}
			_, _, _ = table.Match(typed), table.SuggestFields(typed), snapshot.SuggestTables(typed)
		}
	})
}
