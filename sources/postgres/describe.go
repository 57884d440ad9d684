package postgres

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/schemagate/schemagate/sources"
)

var (
	privilegesSQL = load("visible", "privileges")
	accountsSQL   = load("visible", "accounts")
	withheldSQL   = load("visible", "withheld")
)

func (c *conn) Describe(ctx context.Context) (sources.ServerInfo, error) {
	info := sources.ServerInfo{Version: "PostgreSQL " + c.session.ParameterStatus("server_version")}
	err := c.begin(ctx, statement{sql: privilegesSQL, each: func(r row) { info.ExcessPrivileges = append(info.ExcessPrivileges, r.text(0)) }}, end)
	return info, err
}

// Withheld lists the schemas that have tables, and that the account may not use.
func (c *conn) Withheld(ctx context.Context) (withheld []sources.Withheld, err error) {
	err = c.begin(ctx, statement{sql: withheldSQL, each: func(r row) {
		withheld = append(withheld, sources.Withheld{Namespace: r.text(0), Tables: int(r.int32(1)), Grant: r.text(2)})
	}}, end)
	return withheld, err
}

// Accounts lists the roles that may sign in to this database and have some right in it.
func (c *conn) Accounts(ctx context.Context) ([]sources.Account, error) {
	var found relations
	var accounts []sources.Account
	var readable [][]int64
	var decodeErr error
	err := c.begin(ctx, statement{sql: allRelationsSQL, each: found.add}, statement{sql: accountsSQL, each: func(r row) {
		var oids []int64
		if err := c.types.Scan(pgtype.Int8ArrayOID, pgtype.BinaryFormatCode, r[2], &oids); err != nil {
			decodeErr = err
		}
		accounts, readable = append(accounts, sources.Account{Name: r.text(0), Admin: r.flag(1)}), append(readable, oids)
	}}, end)
	catalog := newCatalog(found)
	if err := cmp.Or(err, decodeErr, catalog.Err()); err != nil {
		return nil, err
	}
	for i := range accounts {
		for _, oid := range readable[i] {
			if table := catalog.At(oid); table != nil {
				accounts[i].Readable = append(accounts[i].Readable, table.TableID)
			}
		}
		slices.SortFunc(accounts[i].Readable, sources.TableID.Compare)
	}
	return accounts, nil
}
