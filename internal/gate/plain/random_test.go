package plain_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/dbcode/dbcodetest"
	"github.com/schemagate/schemagate/internal/gate"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

var firstSeed = flag.Uint64("seed", 1, "the first seed of the random migrations")

// In a template, each word in capitals after a dollar sign stands for one thing throughout: T and U for tables, V for a
// view, A, B and C (never id) for columns of T, X for one of U, W for one of V, and I, K and G for an index, constraint and trigger of T.
// N and M are new names, and TYPE a type.
var (
	makers = []string{
		"create table t$N (id int primary key, c$N $TYPE, c$M $TYPE not null default 1, a int, b int)",
		"create view v$N as select $A, $B as c$N from $T", "create view v$N as select * from $T", "create view v$N as select $W from $V",
		"create view v$N as select $T.$A, u.$X as c$N from $T join $U u on u.$X = $T.$B",
		"create trigger g$N after insert on $T for each row begin insert into log (what) values (new.$A); end",
		"create trigger g$N after update on $T for each row begin insert into log (what) select $X from $U; end",
		"create index i$N on $T ($A, $B)", "create unique index i$N on $T ($A)",
	}
	mysqlMakers = []string{
		"create procedure p$N() select $A from $T where $B is null", "create procedure p$N() update $T set $A = $B",
		"create function f$N() returns int reads sql data return (select count($W) from $V)", "create procedure p$N() insert into log values (1, 2)",
		"alter table $T add foreign key ($C) references $U (id)", "alter table $T add constraint k$N foreign key ($C) references $U (id) on delete cascade",
		"alter table $T add check ($A <> 5)", "alter table $T add constraint k$N check ($A >= $B)", "alter table $T add c$N int as ($A is null)",
	}
	sqliteMakers = []string{
		"create table t$N (id integer primary key, a int references $U (id), b $TYPE unique, c$N int check (c$N > 0), c$M int as (a + 1))",
		"create index i$N on $T (($A + 1)) where $B > 0", "create trigger g$N after delete on $T begin update $U set $X = 1; end",
		"create view v$N (a, c$N) as select $A, count(*) from $T",
	}
	changes = []string{
		"alter table $T add c$N $TYPE", "alter table $T add $X int default 0", "alter table $T drop column $A", "alter table $T drop column $A",
		"alter table $T rename column $A to c$N", "alter table $T rename column $A to $X", "alter table $T rename to t$N", "drop table $T", "drop view $V",
		"drop view $V; create view $V as select $A from $T", "drop trigger $G", "update $T set $A = $X", "alter table $T rename to t$N; create view $T as select * from t$N",
		"alter table $T rename column $A to c$N; alter table $T add $A int", "alter table log add c$N int not null default 0",
	}
	mysqlChanges = []string{
		"alter table $T modify $A $TYPE", "alter table $T change $A c$N $TYPE after $B", "alter table $T modify $A int not null first", "alter table $T add c$N int not null",
		"alter table $T rename column $A to $B, rename column $B to $A", "alter table $T drop $A, add $A int", "alter table $T drop $A, drop $B",
		"alter table $T add c$N int, add unique (c$N, $A), drop index $I", "drop index $I on $T", "alter table $T rename index $I to i$N", "alter table $T drop constraint $K",
		"alter table $T drop foreign key $K", "alter table $T drop primary key, add primary key ($A)", "alter table $T add key ($A), add key ($A, $B)",
		"alter table $T alter $A set default 3", "rename table $T to t$N, $U to $T, t$N to $U", "create table t$N like $T", "create table t$N as select $A, $B as c$N from $T",
		"create table t$N like $T; rename table $T to t$M, t$N to $T; drop table t$M", "set foreign_key_checks = 0; drop table $T", "drop table $T, $U",
		"create or replace view $V as select $A as $W from $T", "alter table $T add c$N int auto_increment unique", "truncate $T",
		"set @s = if(exists (select 1 from information_schema.columns where table_schema = database() and table_name = '$T' and column_name = '$X'), 'alter table $T drop $X', 'alter table $T add $X int'); prepare s from @s; execute s",
		"create procedure up$N() begin declare continue handler for 1060, 1091 begin end; alter table $T add $X int; alter table $T drop index $I; end; call up$N(); drop procedure up$N",
	}
	mariaChanges = []string{
		"alter table $T add if not exists $X int, drop if exists c$N", "create or replace table $T (id int primary key, $A int)", "alter table $T add index if not exists $I ($A)",
	}
	sqliteChanges = []string{
		"drop index $I", "begin; drop table $T; rollback", "pragma legacy_alter_table = on; alter table $T rename to t$N",
		"create table t$N (id int primary key, $A int); drop table $T; alter table t$N rename to $T",
		"pragma legacy_alter_table = on; create table t$N as select * from $T; drop table $T; alter table t$N rename to $T",
		"alter table $T rename to t$N; create table $T as select * from t$N; drop table t$N",
	}
	types       = []string{"int", "int", "int", "bigint", "varchar(20)", "decimal(8,2)", "tinyint(1)", "int unsigned"}
	placeholder = regexp.MustCompile(`\$[A-Z]+`)
)

type generator struct {
	*rand.Rand
	names int
}

func pick(g *generator, among []string) string {
	if len(among) == 0 {
		return "absent"
	}
	return among[g.IntN(len(among))]
}

func (g *generator) fill(template string, snapshot *sources.Snapshot) string {
	names := map[sources.TableKind][]string{}
	for _, table := range snapshot.Tables() {
		if table.Name != "log" {
			names[table.Kind] = append(names[table.Kind], table.Name)
		}
	}
	g.names += 2
	values := map[string]string{
		"$T": pick(g, names[sources.KindTable]), "$U": pick(g, names[sources.KindTable]), "$V": pick(g, names[sources.KindView]),
		"$N": fmt.Sprint(g.names), "$M": fmt.Sprint(g.names + 1), "$TYPE": pick(g, types),
	}
	parts := func(owner, kind string) (names []string) {
		table := snapshot.TableAt(sources.TableID{Name: values[owner]})
		for i := 0; table != nil && kind == "" && i < len(table.Fields); i++ {
			names = append(names, table.Fields[i].Name)
		}
		for i := 0; table != nil && i < len(table.Objects); i++ {
			if o := table.Objects[i]; o.Kind == kind && o.Name != "PRIMARY" {
				names = append(names, o.Name)
			}
		}
		return names
	}
	values["$A"], values["$X"], values["$W"] = pick(g, parts("$T", "")), pick(g, parts("$U", "")), pick(g, parts("$V", ""))
	values["$B"] = pick(g, slices.DeleteFunc(parts("$T", ""), func(name string) bool { return name == values["$A"] }))
	values["$C"] = pick(g, slices.DeleteFunc(parts("$T", ""), func(name string) bool { return name == "id" }))
	values["$I"], values["$K"], values["$G"] = pick(g, parts("$T", object.Indexes.Name)), pick(g, parts("$T", object.Constraints.Name)), pick(g, parts("$T", object.Triggers.Name))
	return placeholder.ReplaceAllStringFunc(template, func(name string) string { return values[name] })
}

type tally struct{ migrations, refused, breaking, harmless, failed int }

func TestRandomMigrations(t *testing.T) {
	onEach(t, func(t *testing.T, product string) {
		seeds, rounds, count := uint64(1), 30, &tally{}
		if product == sqLite {
			seeds = 4
		}
		if *long {
			seeds, rounds = 25*seeds, 40
		}
		for seed := *firstSeed; seed < *firstSeed+seeds; seed++ {
			if product == mariaDB && (seed == 13 || seed == 25) {
				continue // MariaDB 10.11 itself crashes on firing a trigger that reads a table which has become a view.
			}
			t.Run(fmt.Sprint(seed), func(t *testing.T) { migrateAtRandom(t, product, seed, rounds, count) })
		}
		t.Logf("%+v", *count)
		if count.failed*50 > count.harmless || count.refused == 0 || count.breaking == 0 {
			t.Errorf("too many harmless migrations fail, or too few others were tried: %+v", *count)
		}
	})
}

// migrateAtRandom applies one migration after another to one database, and drops what breaks.
func migrateAtRandom(t *testing.T, product string, seed uint64, rounds int, count *tally) {
	g, d := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}, newDatabase(t, product, "create table log (what text, more int)")
	adding, changing := slices.Concat(makers, mysqlMakers), slices.Concat(changes, mysqlChanges)
	switch product {
	case mariaDB:
		changing = append(changing, mariaChanges...)
	case sqLite:
		adding, changing = slices.Concat(makers, sqliteMakers), slices.Concat(changes, sqliteChanges)
	}
	before, failedBefore := d.read(t), map[string]string{}
	for round := range rounds {
		var statements []string
		switch {
		case round == 0 || len(before.Snapshot.Tables()) < 3:
			statements = []string{makers[0], makers[0], makers[0]}
		case round < 8:
			statements = []string{pick(g, adding), pick(g, adding)}
		default:
			statements = []string{pick(g, adding), pick(g, changing), pick(g, changing)}[g.IntN(2) : 2+g.IntN(2)]
		}
		for i, template := range statements {
			statements[i] = g.fill(template, before.Snapshot)
		}
		script := strings.Join(statements, ";\n")
		result, err := before.check(script), d.run(t, script)
		after := d.read(t)
		failing := d.failing(t, after.Snapshot)
		broken := maps.Clone(failing)
		maps.DeleteFunc(broken, func(name, _ string) bool { return failedBefore[name] != "" })
		for _, f := range result.Findings {
			if strings.Contains(f.Message, "is swapped") && dbcodetest.LostTies(before.Snapshot, after.Snapshot, f.Subject.Table) {
				broken[f.Name] = "it has lost a trigger or a key"
			}
		}
		if problem := count.judge(result, err, broken, after.Snapshot); problem != "" {
			report := map[bool]func(string, ...any){true: t.Logf, false: t.Errorf}[strings.HasPrefix(problem, "harmless")]
			report("%s\n%s\nthe check says %q", problem, script, told(result))
			if testing.Verbose() {
				t.Log(related(before.Snapshot, script))
			}
		}
		for name := range failing {
			if kind := map[byte]string{'p': "procedure", 'f': "function", 'g': "trigger", 'v': "view", 't': "view", 'a': "view"}[name[0]]; kind != "" {
				_ = d.run(t, "drop "+kind+" "+name)
			}
		}
		if before, failedBefore = after, failing; len(failing) > 0 {
			before = d.read(t)
			failedBefore = d.failing(t, before.Snapshot)
		}
	}
}

// related outlines the tables that a script names.
func related(snapshot *sources.Snapshot, script string) (lines []string) {
	words := regexp.MustCompile(`\b[tv]\d+\b`).FindAllString(script, -1)
	for key, value := range outline(snapshot) {
		if slices.ContainsFunc(regexp.MustCompile(`[tv]\d+`).FindAllString(key, -1), func(name string) bool { return slices.Contains(words, name) }) && !strings.HasPrefix(key, "column") {
			lines = append(lines, key+"="+value+";")
		}
	}
	slices.Sort(lines)
	return lines
}

// judge says where the check and the server disagree.
func (c *tally) judge(result *gate.Result, err error, broken map[string]string, after *sources.Snapshot) string {
	c.migrations++
	// That a change of type breaks its readers is the gate's rule, and no server's.
	findings := slices.DeleteFunc(slices.Clone(result.Findings), func(f gate.Finding) bool { return f.Change != nil && f.Change.Kind == gate.Retyped })
	switch {
	case err != nil:
		if c.refused++; !has(result, gate.Refused) {
			return "the server refuses: " + err.Error()
		}
		return ""
	case len(broken) > 0:
		if c.breaking++; len(findings) == 0 {
			return fmt.Sprintf("these now fail: %q", broken)
		}
	case len(findings)+len(result.Gaps) > 0:
		c.harmless, c.failed = c.harmless+1, c.failed+1
		return "harmless, and it fails"
	default:
		c.harmless++
	}
	if lines := differences(result.After(), after); lines != nil && !has(result, gate.Refused) {
		return strings.Join(lines, "\n")
	}
	return ""
}
