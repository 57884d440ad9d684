package postgres

import (
	"context"
	"embed"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/internal/flat"
)

//go:embed sql
var sqlFiles embed.FS

func load(names ...string) string { return flat.LoadSQL(sqlFiles, names...) }

var (
	limitsSQL   = load("limits")
	settingsSQL = load("settings")
)

type conn struct {
	session *pgconn.PgConn
	rules   sources.NameRules
	types   *pgtype.Map
	// denied are the catalogs that count as empty during one read.
	denied []string
	// clientPath comes before the database's own search path.
	clientPath []string
}

func (c *conn) Close(ctx context.Context) error { return c.session.Close(ctx) }

func (c *conn) SetSearchPath(namespaces []string) { c.clientPath = namespaces }

// version is the server's major one.
func (c *conn) version() int {
	text := c.session.ParameterStatus("server_version")
	major, _ := strconv.Atoi(text[:len(text)-len(strings.TrimLeft(text, "0123456789"))])
	return major
}

// laterColumns are the catalog's columns that we read and that came after PostgreSQL 12.
var laterColumns = []struct {
	since         int
	name, standIn string
}{
	{13, "tgparentid", "(tgisinternal and tgconstraint = 0)::int"},
	{14, "prosqlbody", "null::text"},
	{14, "rngmultitypid", "0::oid"},
	{15, "indnullsnotdistinct", "false"},
	{18, "conenforced", "true"},
}

// adapt fits one of our queries to an older server.
func (c *conn) adapt(sql string) string {
	for _, column := range laterColumns {
		if c.version() < column.since {
			sql = strings.ReplaceAll(sql, column.name, column.standIn)
		}
	}
	return sql
}

// statement is a query, and what to do with each of its rows.
type statement struct {
	sql  string
	args []any
	each func(row)
}

// row holds values in the binary format, which are good until the next row is read.
type row [][]byte

func (r row) null(i int) bool   { return r[i] == nil }
func (r row) int16(i int) int32 { return int32(int16(binary.BigEndian.Uint16(r[i]))) }
func (r row) int32(i int) int32 { return int32(binary.BigEndian.Uint32(r[i])) }
func (r row) oid(i int) int64   { return int64(binary.BigEndian.Uint32(r[i])) }
func (r row) bits(i int) uint64 { return binary.BigEndian.Uint64(r[i]) }

// flag is false for null, which is what the server says of rights on something just dropped.
func (r row) flag(i int) bool { return r[i] != nil && r[i][0] != 0 }

// int16s decodes an array of one dimension: a header, then each element's length and value.
func (r row) int16s(i int) []int32 {
	const header, element = 20, 6
	var list []int32
	for at := header + element; at <= len(r[i]); at += element {
		list = append(list, int32(binary.BigEndian.Uint16(r[i][at-2:])))
	}
	return list
}

// list decodes an array of one dimension that has no null in it.
func (r row) list(i int) (elements row) {
	const header = 20
	for rest := r[i][min(header, len(r[i])):]; len(rest) > 0; {
		end := 4 + binary.BigEndian.Uint32(rest)
		elements, rest = append(elements, rest[4:end]), rest[end:]
	}
	return elements
}

func (r row) texts() (texts []string) {
	for i := range r {
		texts = append(texts, r.text(i))
	}
	return texts
}

func (r row) oids() (oids []int64) {
	for i := range r {
		oids = append(oids, r.oid(i))
	}
	return oids
}

// text mends the bytes of a SQL_ASCII database, which can be anything.
func (r row) text(i int) string { return strings.ToValidUTF8(string(r[i]), "\uFFFD") }

// digest shortens a SHA-256 that the server took. It is empty for null.
func (r row) digest(i int) string { return hex.EncodeToString(r[i][:len(r[i])/2]) }

func (r row) tableID(i int) sources.TableID {
	return sources.TableID{Namespace: r.text(i), Name: r.text(i + 1)}
}

var end = statement{sql: "rollback"}

// beginLimited opens a read-only snapshot that the server itself ends when ctx does.
func beginLimited(ctx context.Context) []statement {
	return []statement{
		{sql: "begin isolation level repeatable read read only"},
		{sql: limitsSQL, args: []any{strconv.FormatInt(flat.TimeLeft(ctx).Milliseconds(), 10)}},
	}
}

// begin starts a transaction for reading the catalog with the given statements.
func (c *conn) begin(ctx context.Context, statements ...statement) error {
	settings := statement{sql: settingsSQL, args: []any{"UTF8"}}
	if c.session.ParameterStatus("server_encoding") == "SQL_ASCII" {
		// The server would fail a whole query for one byte that is not UTF-8.
		settings.args[0] = "SQL_ASCII"
	}
	return c.send(ctx, slices.Concat(beginLimited(ctx), []statement{settings}, statements)...)
}

// send runs statements in one round trip. None is prepared under a name, which a pooler could lose.
// If one fails, the transaction is rolled back.
func (c *conn) send(ctx context.Context, statements ...statement) error {
	return c.sendOr(ctx, end.sql, statements...)
}

// sendOr is send with another statement for when one fails.
func (c *conn) sendOr(ctx context.Context, undo string, statements ...statement) error {
	var batch pgconn.Batch
	for _, s := range statements {
		args := make([][]byte, len(s.args))
		for i, arg := range s.args {
			var err error
			if args[i], err = c.types.Encode(0, pgtype.TextFormatCode, arg, []byte{}); err != nil {
				return err
			}
		}
		batch.ExecParams(c.withoutDenied(s.sql), args, nil, nil, []int16{pgtype.BinaryFormatCode})
	}
	results := c.session.ExecBatch(ctx, &batch)
	for i := 0; results.NextResult(); i++ {
		rows := results.ResultReader()
		for each := statements[i].each; each != nil && rows.NextRow(); {
			each(rows.Values())
		}
		_, _ = rows.Close() // results.Close repeats the error.
	}
	err := results.Close()
	if stateOf(err) != "" && !c.session.IsClosed() {
		_ = c.session.Exec(ctx, undo).Close()
	}
	return err
}
