package oracle

import (
	"context"
	"database/sql"
	_ "embed"
	"slices"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/internal/flat"
)

var (
	//go:embed sql/users.sql
	usersSQL string
	//go:embed sql/grants.sql
	grantsSQL string
)

// grants are held by users and roles, which share one set of names.
type grants struct {
	memberships flat.Memberships[string]
	system      map[string][]string
	readable    map[string][]sources.TableID
}

// Accounts lists the users that Oracle does not maintain, and which of the visible tables each may read.
func (c *conn) Accounts(ctx context.Context) ([]sources.Account, error) {
	granted, err := c.readGrants(ctx)
	if slices.Contains(notGranted, codeOf(err)) {
		return nil, &sources.Failure{Reason: sources.ReasonPermission, Detail: "listing accounts needs SELECT on DBA_ROLE_PRIVS, DBA_SYS_PRIVS and DBA_TAB_PRIVS"}
	} else if err != nil {
		return nil, err
	}
	users, err := c.Strings(ctx, usersSQL)
	if err != nil {
		return nil, err
	}
	tables, err := c.readTables(ctx, flat.Filter{})
	if err != nil {
		return nil, err
	}
	slices.Sort(users)
	accounts, ids := make([]sources.Account, len(users)), flat.IDs(tables.List())
	for i, user := range users {
		accounts[i] = granted.account(user, ids)
	}
	return accounts, nil
}

func (c *conn) readGrants(ctx context.Context) (grants, error) {
	g := grants{flat.Memberships[string]{}, map[string][]string{}, map[string][]sources.TableID{}}
	var kind string
	var grantee, owner, name sql.NullString
	return g, c.Each(ctx, grantsSQL, nil, []any{&kind, &grantee, &owner, &name}, func() {
		switch to := grantee.String; kind {
		case "ROLE":
			g.memberships[to] = append(g.memberships[to], name.String)
		case "SYSTEM":
			g.system[to] = append(g.system[to], name.String)
		default:
			g.readable[to] = append(g.readable[to], sources.TableID{Namespace: owner.String, Name: name.String})
		}
	})
}

func (g grants) account(user string, tables []sources.TableID) sources.Account {
	held := g.memberships.Held(user, public)
	var system []string
	readable := map[sources.TableID]bool{}
	for grantee := range held {
		system = append(system, g.system[grantee]...)
		for _, id := range g.readable[grantee] {
			readable[id] = true
		}
	}
	readsAll := slices.Contains(system, "SELECT ANY TABLE") || slices.Contains(system, "READ ANY TABLE")
	account := sources.Account{Name: user, Admin: held["DBA"] || slices.Contains(system, "GRANT ANY PRIVILEGE")}
	for _, id := range tables {
		if readsAll || readable[id] || id.Namespace == user {
			account.Readable = append(account.Readable, id)
		}
	}
	return account
}
