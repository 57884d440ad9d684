package mongodb

import (
	"context"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/schemagate/schemagate/sources"
)

type userName struct {
	User     string `bson:"user"`
	Database string `bson:"db"`
}

// resource is what a privilege applies to. An empty name is a wildcard; the cluster has no names.
type resource struct {
	Database   *string `bson:"db"`
	Collection *string `bson:"collection"`
	Any        bool    `bson:"anyResource"`
}

// in reports whether the resource holds users' collections of the database.
func (r resource) in(database string) bool {
	return r.Any || r.Database != nil && r.Collection != nil && (*r.Database == "" || *r.Database == database) && !isSystem(*r.Collection)
}

func (r resource) holds(database, collection string) bool {
	return r.in(database) && (r.Any || *r.Collection == "" || *r.Collection == collection)
}

func anywhere(resource) bool { return true }

type privileges []struct {
	Resource resource `bson:"resource"`
	Actions  []string `bson:"actions"`
}

// allow reports whether any of the actions is allowed on a resource that passes the test.
func (p privileges) allow(where func(resource) bool, actions ...string) bool {
	for _, privilege := range p {
		if where(privilege.Resource) && slices.ContainsFunc(privilege.Actions, func(action string) bool {
			return action == "anyAction" || slices.Contains(actions, action)
		}) {
			return true
		}
	}
	return false
}

// superuser holds for whoever can grant roles of the admin database, and so any right to themselves.
func (p privileges) superuser() bool {
	return p.allow(func(r resource) bool { return r.in("admin") }, "grantRole")
}

func (p privileges) excess(database string) (excess []string) {
	if p.superuser() {
		return []string{"superuser"}
	}
	elsewhere := func(r resource) bool { return r.Any || r.Database != nil && *r.Database != database }
	for _, right := range []struct {
		name string
		held bool
	}{
		{"write access", p.allow(anywhere, "insert", "update", "remove")},
		{"changing collections", p.allow(anywhere, "createCollection", "dropCollection", "dropDatabase", "collMod", "createIndex", "dropIndex")},
		{"managing users", p.allow(anywhere, "createUser", "dropUser", "grantRole", "revokeRole", "changePassword")},
		{"managing the server", p.allow(anywhere, "shutdown", "setParameter", "killop", "replSetConfigure", "replSetStateChange")},
		{"reading other databases", p.allow(elsewhere, "find")},
	} {
		if right.held {
			excess = append(excess, right.name)
		}
	}
	return excess
}

func (c *conn) Describe(ctx context.Context) (sources.ServerInfo, error) {
	// Signing in says nothing of the database.
	if _, err := c.collections(ctx); err != nil {
		return sources.ServerInfo{}, err
	}
	var build struct {
		Version string `bson:"version"`
	}
	if err := run(ctx, c.db, command("buildInfo", 1, nil), &build); err != nil {
		return sources.ServerInfo{}, err
	}
	info := sources.ServerInfo{Version: "MongoDB " + build.Version}
	if c.config.User == "" {
		info.ExcessPrivileges = []string{"superuser: the server asks for no password"}
		return info, nil
	}
	var status struct {
		Auth struct {
			Privileges privileges `bson:"authenticatedUserPrivileges"`
		} `bson:"authInfo"`
	}
	err := run(ctx, c.db, command("connectionStatus", 1, bson.M{"showPrivileges": true}), &status)
	info.ExcessPrivileges = status.Auth.Privileges.excess(c.db.Name())
	return info, err
}

// Accounts names each account user@database. It needs viewUser on the cluster and on every database,
// since an account of any of them may have rights in this one.
func (c *conn) Accounts(ctx context.Context) ([]sources.Account, error) {
	_, tables, err := c.List(ctx)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(tables, sources.TableID.Compare)
	admin, database := c.db.Client().Database("admin"), c.db.Name()
	var listed struct {
		Users []userName `bson:"users"`
	}
	if err := run(ctx, admin, command("usersInfo", bson.M{"forAllDBs": true}, nil), &listed); err != nil {
		return nil, err
	}
	var accounts []sources.Account
	// The server shows privileges only for users that are named, and in one reply of bounded size.
	for names := range slices.Chunk(listed.Users, 200) {
		var detailed struct {
			Users []struct {
				Name   userName   `bson:",inline"`
				Rights privileges `bson:"inheritedPrivileges"`
			} `bson:"users"`
		}
		if err := run(ctx, admin, command("usersInfo", names, bson.M{"showPrivileges": true}), &detailed); err != nil {
			return nil, err
		}
		for _, user := range detailed.Users {
			if account, hasRights := user.Rights.account(user.Name, database, tables); hasRights {
				accounts = append(accounts, account)
			}
		}
	}
	slices.SortFunc(accounts, func(a, b sources.Account) int { return strings.Compare(a.Name, b.Name) })
	return accounts, nil
}

func (p privileges) account(name userName, database string, tables []sources.TableID) (account sources.Account, hasRights bool) {
	account = sources.Account{Name: name.User + "@" + name.Database, Admin: p.superuser()}
	for _, table := range tables {
		if p.allow(func(r resource) bool { return r.holds(database, table.Name) }, "find") {
			account.Readable = append(account.Readable, table)
		}
	}
	for _, privilege := range p {
		hasRights = hasRights || privilege.Resource.in(database)
	}
	return account, hasRights || account.Admin
}
