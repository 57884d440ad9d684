package mysql

import (
	"context"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

// Withheld goes by the account's rights, since the server does not say whether it hides a table.
func (c *conn) Withheld(ctx context.Context) ([]sources.Withheld, error) {
	rights, err := c.readRights(ctx)
	if err == nil {
		err = c.settlePatterns(ctx, rights)
	}
	if err != nil || rights.onDatabase(c.rules.Database, tablePrivileges...) {
		return nil, err
	}
	var account string
	if err := c.QueryRowContext(ctx, "select current_user() limit 1").Scan(&account); err != nil {
		return nil, err
	}
	quote := c.rules.Dialect.Traits().Quote
	if at := strings.LastIndexByte(account, '@'); at >= 0 {
		account = quote(account[:at]) + "@" + quote(account[at+1:])
	}
	return []sources.Withheld{{Grant: "GRANT REFERENCES, SHOW VIEW ON " + quote(c.rules.Database) + ".* TO " + account}}, nil
}
