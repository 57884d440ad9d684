package sqlcheck_test

import (
	_ "embed"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/schemagate/schemagate/internal/sqlcheck"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

// queries are for Pagila and Sakila. A server that lacks one's syntax or tables passes over it.
//
//go:embed testdata/queries.sql
var queries string

// verdict is what a server says of a statement.
type verdict int

const (
	accepted verdict = iota
	wrongName
	otherwiseRefused
)

// variants misspells each name in a query, strips each qualifier, and swaps each for another.
func variants(dialect *sources.Traits, sql string) (slips, others []string) {
	tokens, spans := lex.Spans(dialect, sql)
	var qualifiers []string
	for i, token := range tokens {
		before, after := sql[:spans[i].Start], sql[spans[i].End:]
		if token.Kind != lex.Word || tokens.At(i+1).Is("(") && !tokens.At(i-1).Is("into") {
			continue
		}
		if name := token.Text; len(name) > 3 {
			slips = append(slips, before+name[:2]+name[3:]+after)
		}
		if tokens.At(i + 1).Is(".") {
			others = append(others, before+after[1:])
			if other := slices.IndexFunc(qualifiers, func(q string) bool { return q != token.Text }); other >= 0 {
				others = append(others, before+qualifiers[other]+after)
			}
			qualifiers = slices.Insert(qualifiers, 0, token.Text)
		}
	}
	return slips, others
}

func holdToServer(t *testing.T, db sqlcheck.Database, originals []string, ask func(sql string) verdict) {
	var good, wrong, restored, slipsFound int
	for _, original := range originals {
		if ask(original) != accepted {
			continue
		}
		slips, others := variants(db.Snapshot.Rules().Dialect.Traits(), original)
		for i, sql := range slices.Concat(slips, others, []string{original}) {
			said, result := ask(sql), check(db, sql)
			switch {
			case said == accepted && (len(result.Issues) > 0 || len(result.Gaps) > 0 && sql == original):
				t.Errorf("the server accepts\n%s\n%s", sql, told(result))
			case said == wrongName && len(result.Issues)+len(result.Gaps) == 0:
				t.Errorf("the server finds a wrong name in\n%s", sql)
			case said == wrongName && result.Corrected != "" && ask(result.Corrected) == wrongName:
				t.Errorf("the correction has a wrong name\n%s\n%s", sql, told(result))
			case said == accepted:
				good++
			case said == wrongName:
				wrong++
				if i < len(slips) && result.Corrected != "" {
					slipsFound++
					if strings.EqualFold(result.Corrected, original) {
						restored++
					}
				}
			}
		}
	}
	t.Logf("%d accepted and %d with a wrong name agree; %d slips were corrected, %d of them to the very original", good, wrong, slipsFound, restored)
	if good < 50 || wrong < 200 || restored < slipsFound*8/10 {
		t.Error("that is too few")
	}
}

func TestAgainstPostgreSQL(t *testing.T) {
	db := testserver.Postgres(t).NewDatabase(t, testserver.Pagila(t))
	conn := db.Connect(t)
	originals := strings.Split(queries, ";\n")
	// What the server prints for Pagila's views is SQL that we did not write.
	var printed []string
	testserver.Must(t, conn.QueryRow(t.Context(), `select array_agg(definition) from pg_views where schemaname = 'public'`).Scan(&printed))
	holdToServer(t, read(t, db.Config, sources.Coverage{}), append(originals, printed...), func(sql string) verdict {
		_, err := conn.PgConn().Prepare(t.Context(), "", sql, nil)
		refusal, refused := errors.AsType[*pgconn.PgError](err)
		switch {
		case err == nil:
			return accepted
		case refused && slices.Contains([]string{"42P01", "42703", "42702"}, refusal.Code):
			return wrongName
		}
		return otherwiseRefused
	})
}

func TestAgainstMySQL(t *testing.T) {
	db := testserver.MySQL(t).NewDatabase(t)
	db.Exec(t, testserver.Sakila(t, db.Config.Database))
	conn := db.Connect(t)
	holdToServer(t, read(t, db.Config, sources.Coverage{}), strings.Split(queries, ";\n"), func(sql string) verdict {
		statement, err := conn.PrepareContext(t.Context(), sql)
		refusal, refused := errors.AsType[*mysql.MySQLError](err)
		switch {
		case err == nil:
			_ = statement.Close()
			return accepted
		case refused && slices.Contains([]uint16{1051, 1052, 1054, 1109, 1146}, refusal.Number):
			return wrongName
		}
		return otherwiseRefused
	})
}
