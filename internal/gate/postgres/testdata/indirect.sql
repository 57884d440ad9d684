-- Triggers that take a view's writes, policies that read each other's tables, and wider numbers.
create table teams (id int, name text);
create table members (team int, who text);
create table notes (team int, body text);
create view roster as select name, who from teams join members on id = team;
create function take() returns trigger language plpgsql as $$begin return new; end$$;
create trigger adds instead of insert on roster for each row execute function take();
create trigger edits instead of update on roster for each row execute function take();
create function f1() returns void language sql as $$insert into roster (who) values ('a')$$;
alter table teams enable row level security;
create policy seen on teams using (id in (select team from members));
create policy noted on members using (team in (select id from teams));
alter table notes enable row level security;
create table counts (written int, sought int, taken int, kept int, passed int, price numeric(6, 2));
create function twice(int) returns int language sql as 'select $1 * 2';
create function f2() returns void language sql as $$insert into counts (written, price) values (1, 2.5); delete from counts where sought = 1$$;
create function f3() returns int language sql as $$select taken from counts join notes on team = sought where taken > 0$$;
create function f4() returns void language plpgsql as $$declare n int; begin select kept into n from counts where kept > 0 and sought > 0; end$$;
create function f5() returns void language sql as $$delete from counts where twice(passed) = 2$$;
create table tallies (a int, b int, c int, d int, e int);
create function f7() returns refcursor language plpgsql as $$declare c refcursor; begin open c for select e from tallies where e > 0; return c; end$$;
create function f6() returns int language plpgsql as $$
declare n int; r record;
begin
  n := (select a from tallies where a > 0);
  for r in select b from tallies where b > 0 loop n := r.b; end loop;
  update tallies set a = 1 where d > 0 returning d into n;
  return (select c from tallies where c > 0);
end$$;

--- a view loses the trigger that takes its inserts
drop trigger adds on roster;
--> 1: BREAKS? function f1() may fail: view roster loses its INSTEAD OF trigger for INSERT

--- a view loses a trigger that nothing fires
drop trigger edits on roster;

--- a view's trigger is replaced
drop trigger adds on roster;
create trigger adds_too instead of insert on roster for each row execute function take();

--- a view's trigger is disabled
alter table roster disable trigger adds;
--> 1: REFUSED view roster is not a table

--- row security closes a circle of policies
alter table members enable row level security;
--> 1: BREAKS policy noted on members will fail: it reads teams, whose policies lead back to members without end

--- new policies read each other's tables
create policy p on notes using (team in (select id from teams));
alter policy seen on teams using (id in (select team from notes));
--> 1: BREAKS policy p on notes will fail: it reads teams, whose policies lead back to notes without end
--> 2: BREAKS policy seen on teams will fail: it reads notes, whose policies lead back to teams without end

--- only a check leads back
create policy p on notes using (true) with check (team in (select id from teams));
alter policy seen on teams using (id in (select team from notes));

--- policies for different roles
create policy p on notes to pg_monitor using (team in (select id from teams));
alter policy seen on teams to pg_signal_backend using (id in (select team from notes));

--- wider numbers that are only written or sought
alter table counts alter written type bigint, alter sought type bigint, alter price type numeric(9, 3);

--- narrower numbers that are written
alter table counts alter written type smallint;
alter table counts alter price type numeric(6, 3);
--> 1: BREAKS column counts.written changes type from integer to smallint, which breaks function f2()
--> 2: BREAKS column counts.price changes type from numeric(6,2) to numeric(6,3), which breaks function f2()

--- wider numbers that are taken out
alter table counts alter taken type bigint;
alter table counts alter kept type bigint;
alter table counts alter passed type bigint;
--> 1: BREAKS column counts.taken changes type from integer to bigint, which breaks function f3()
--> 2: BREAKS column counts.kept changes type from integer to bigint, which breaks function f4()
--> 3: BREAKS column counts.passed changes type from integer to bigint, which breaks function f5()

--- wider numbers that go into variables
alter table tallies alter a type bigint;
alter table tallies alter b type bigint;
alter table tallies alter c type bigint;
alter table tallies alter d type bigint;
alter table tallies alter e type bigint;
--> 1: BREAKS column tallies.a changes type from integer to bigint, which breaks function f6()
--> 2: BREAKS column tallies.b changes type from integer to bigint, which breaks function f6()
--> 3: BREAKS column tallies.c changes type from integer to bigint, which breaks function f6()
--> 4: BREAKS column tallies.d changes type from integer to bigint, which breaks function f6()
--> 5: BREAKS column tallies.e changes type from integer to bigint, which breaks function f7()

--- a policy leads back through a function
create function own_teams() returns setof int language sql stable as 'select team from notes';
create policy own on notes using (team in (select own_teams()));
--> 2: BREAKS? policy own on notes may fail: it uses function own_teams(), which leads back to notes without end

--- a policy's function runs as its owner
create function own_teams() returns setof int language sql stable security definer as 'select team from notes';
create policy own on notes using (team in (select own_teams()));

--- a policy's function is made to run as its owner
create function own_teams() returns setof int language sql stable as 'select team from notes';
create policy own on notes using (team in (select own_teams()));
alter function own_teams security definer;

--- a policy leads back through a view that runs as its caller
create view noted_teams as select team from notes;
create policy own on notes using (team in (select team from noted_teams));
alter view noted_teams set (security_invoker = on);
--> 2: BREAKS policy own on notes will fail: it uses view noted_teams, which leads back to notes without end

--- a policy's view runs as its owner
create view noted_teams with (security_invoker = off) as select team from notes;
create policy own on notes using (team in (select team from noted_teams));
