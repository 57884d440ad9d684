package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
)

var (
	databaseKeys   = []string{"engine", "host", "port", "database", "user", "password", "tls", "caCertificate"}
	connectionKeys = slices.Concat([]string{"name"}, databaseKeys, []string{"token", "authDatabase", "replicaSet", "srv", "include", "exclude", "aliases", "owner", "pull"})
)

func (l *loader) connections(items []*node) map[string]catalog.Settings {
	declared, names, afterLines := map[string]catalog.Settings{}, map[string]int{}, map[string]int{}
	for _, item := range items {
		o := l.object(item, "a connection", connectionKeys...)
		if o == nil {
			continue
		}
		name := o.name("name", catalog.CheckName, names)
		settings := catalog.Settings{
			Config:   o.database(),
			Coverage: sources.Coverage{Include: o.texts("include", catalog.CheckPattern), Exclude: o.texts("exclude", catalog.CheckPattern)},
			Aliases:  o.texts("aliases", checkAlias),
			Owner:    o.label("owner"),
		}
		settings.Pull, afterLines[name] = o.pull(connectionPullKeys)
		if o.sound() {
			l.check(o.line, settings.Check())
		}
		declared[name] = settings
	}

	after := map[string][]string{}
	for name, settings := range declared {
		l.checkAfter(afterLines[name], settings.Pull, declared)
		if settings.Pull != nil && len(settings.Pull.After) > 0 {
			after[name] = settings.Pull.After
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if cycle := schedule.FindCycle(name, after); cycle != nil {
			l.fail(afterLines[name], "%s", schedule.DescribeCycle(cycle))
			delete(after, name) // Its other members would tell of the same cycle.
		}
	}
	return declared
}

func checkAlias(alias string) error {
	_, _, err := catalog.ParseAlias(alias)
	return err
}

// database reads where a database is and how to sign in.
func (o *object) database() sources.Config {
	o.require("engine", "database")
	engine := strings.ReplaceAll(o.text("engine"), " ", "")
	dialect, known := sources.DialectOf(engine)
	if !known && engine != "" {
		name := func(t *sources.Traits) (string, bool) { return strings.ToLower(string(t.Dialect)), true }
		o.fail(o.lineOf("engine"), "engine must be %s", sources.ListDialects("or", name))
	}
	config := sources.Config{
		Dialect: dialect, Host: o.setting("host"), Port: o.toNumber("port", o.setting("port")), Database: o.setting("database"),
		User: o.setting("user"), Password: o.secret("password"),
		TLS: sources.TLSMode(strings.ToUpper(o.text("tls"))), CACertificate: o.setting("caCertificate"),
		AuthDatabase: o.text("authDatabase"), ReplicaSet: o.text("replicaSet"),
		SRV: o.boolean("srv") || known && strings.HasSuffix(strings.ToLower(engine), "+srv"),
	}
	if known && o.get("token") != nil {
		if err := config.SetToken(o.secret("token")); err != nil {
			o.fail(o.lineOf("token"), "%v", err)
		}
	}
	switch traits := dialect.Traits(); {
	case !known:
	case traits.File:
		config.Database = o.resolve(config.Database)
	case traits.UserOptional:
		o.require("host")
	default:
		o.require("host", "user")
	}
	checkKeys(o, sources.Config{Host: "localhost"}, config, (*sources.Config).CheckAddress, map[string]func(to, from *sources.Config){
		"host":          func(to, from *sources.Config) { to.Host = from.Host },
		"port":          func(to, from *sources.Config) { to.Port = from.Port },
		"tls":           func(to, from *sources.Config) { to.TLS = from.TLS },
		"caCertificate": func(to, from *sources.Config) { to.CACertificate = from.CACertificate },
	})
	return config
}

// checkKeys turns a check that stops at the first mistake into one that reports each on its own line.
// It copies one key at a time from the settings that were read into valid ones, and checks those.
func checkKeys[T any](o *object, valid, read T, check func(*T) error, copiers map[string]func(to, from *T)) {
	for key, copyKey := range copiers {
		line := o.lineOf(key)
		if o.get(key) == nil || slices.ContainsFunc(o.mistakes[o.earlier:], func(m mistake) bool {
			return m.line == line && strings.Contains(m.message, key)
		}) {
			continue
		}
		trial := valid
		copyKey(&trial, &read)
		o.check(line, check(&trial))
	}
}
