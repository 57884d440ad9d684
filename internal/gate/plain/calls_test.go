package plain_test

import (
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/gate"
)

// TestProceduresThatFailTheirCallers lets the server say which do, since the check is unsure of all of them.
func TestProceduresThatFailTheirCallers(t *testing.T) {
	const schema = `create table orders (id int); create table log (id int); create table scratch (id int);
		create procedure note(n int) insert into log values (n);
		create procedure relay(n int) call note(n);
		create procedure report() select * from log;
		create procedure tally(out n int) select count(*) into n from log;
		create procedure daily() begin declare n int; call tally(n); call report();
			if n is null then signal sqlstate '45000'; end if; end;
		create procedure seed() call note(1);
		create function noted() returns int reads sql data begin call note(2); return 1; end;
		create trigger ordered after insert on orders for each row call relay(new.id)`
	const use = "insert into orders values (1); call seed(); call daily()"
	const note = "drop procedure note; create procedure note"
	cases := []struct{ migration, want string }{
		{note + "(n int) insert into log values (n + 1)", ""},
		{note + "(n int) begin declare m int; select count(*) into m from log; set m = (select 1); do 1; end", ""},
		{note + "(n int) begin declare c cursor for select id from log; open c; close c; end", ""},
		{note + "(n int) begin drop temporary table if exists t; create temporary table t as select id from log; end", ""},
		{"drop procedure report; create procedure report() begin select 1; select * from log; end", ""},
		{"drop procedure seed; create procedure seed() call report()", ""},
		{note + "(n int) select n", "trigger ordered on orders may fail: procedure note returns rows"},
		{note + "(n int) select 1 union select 2", "function noted may fail: procedure note returns rows"},
		{note + "(n int) truncate scratch", "procedure note runs a statement that commits"},
		{note + "(n int) create table if not exists more (id int)", "procedure note runs a statement that commits"},
		{note + "(n int) begin prepare s from 'do 1'; execute s; end", "procedure note runs a prepared statement"},
		{"drop procedure relay; create procedure relay(n int) call report()", "procedure report returns rows"},
		{"create trigger early before insert on orders for each row call report()", "trigger early on orders may fail"},
		{note + "(inout n int) set n = 1", "procedure seed may fail: procedure note now needs a variable for argument 1"},
		{"drop procedure tally; create procedure tally(n int) set n = 1", "procedure tally no longer gives a value back in argument 1"},
	}
	onEach(t, func(t *testing.T, product string) {
		if product == sqLite {
			return
		}
		for _, c := range cases {
			d := newDatabase(t, product, schema)
			result := d.read(t).check(c.migration)
			if err := d.run(t, c.migration); err != nil {
				t.Fatal(err)
			}
			err, says := d.run(t, use), strings.Join(told(result), "\n")
			if (err != nil) != has(result, gate.Breaks) || !strings.Contains(says, c.want) || c.want == "" && says != "" {
				t.Errorf("after %s\nthe server says %v\nand the check %s", c.migration, err, says)
			}
		}
	})
}
