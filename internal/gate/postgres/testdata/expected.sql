-- What code counts on beside names: the types of arguments and results, NULL, and a table that can be truncated.
create table plans (id int primary key, name text, width int, days int, flags int, seats int, note text);
create table staging (id int primary key);
create table events (id int primary key, plan int references plans on delete set null);
create function stamp() returns trigger language plpgsql as $$begin return new; end$$;
create trigger stamped before update on events for each row execute function stamp();
create table remarks (event int references events);
insert into plans values (1, 'a', 1, 1, 1, 1, 'n');
create function current_plan() returns int language sql as 'select 1';
create function f1() returns void language plpgsql as $$begin perform 1 from plans where left(name, width + 1) = 'a'; end$$;
create function f2() returns void language plpgsql as $$begin perform 1 from plans where current_date + days > now() and flags & 1 = 1; end$$;
create function f3() returns void language plpgsql as $$begin perform 1 from plans where seats + 1 > 2 and left(name, seats::int) = 'a' having sum(seats) > 1; end$$;
create function f4() returns void language plpgsql as $$begin update plans set note = null; end$$;
create function f5() returns void language plpgsql as $$begin truncate staging; end$$;
create function f6() returns void language plpgsql as $$begin perform 1 from plans where id = current_plan(); end$$;
create table teams (id int primary key, region int not null, name text);
create function f7() returns void language plpgsql as $$begin perform t.id, t.name, count(*) from teams t join plans p on p.seats = t.id group by 1; end$$;
create function f8() returns void language plpgsql as $$begin perform t.*, count(*) from teams t group by t.id; end$$;
create function f9() returns void language plpgsql as $$begin perform id, max(name) as name from teams group by id; perform id, name from teams group by id, name; end$$;
create materialized view sizes as select count(*) from teams;
create function f10() returns void language plpgsql as $$begin refresh materialized view sizes; end$$;
create procedure step(n int) language plpgsql as $$begin end$$;
create function f11() returns void language plpgsql as $$begin call step(1); end$$;
create table loads (id int, constraint positive check (id > 0), constraint small check (id < 9));
create trigger loaded before insert on loads for each row execute function stamp();
create function f12() returns void language plpgsql as $$begin
  alter table loads disable trigger loaded; alter table loads enable trigger loaded;
  alter table loads drop constraint positive, add constraint positive check (id > 0);
  alter table loads drop constraint if exists small, add constraint small check (id < 9);
  alter table loads add constraint brief check (id <> 5); alter table loads drop constraint brief;
end$$;
create function named(wanted text) returns bigint language sql as 'select count(*) from plans where name = wanted';

--- a new column hides a parameter
alter table plans add wanted text;
--> 1: BREAKS? function named(text) may fail: wanted now means a column, and no longer its parameter

--- GROUP BY loses the primary key
alter table teams drop constraint teams_pkey, add primary key (region, id);
--> 1: BREAKS? function f7() may fail: teams has no key within its GROUP BY, which the other columns that it selects need
--> 1: BREAKS? function f8() may fail: teams has no key within its GROUP BY, which the other columns that it selects need

--- the primary key is made again
alter table teams drop constraint teams_pkey, add primary key (id);

--- a key sets to null a column that takes none
alter table events alter plan set not null;
--> 1: BREAKS? foreign key events_plan_fkey on events may fail: it sets events.plan to null, which that no longer takes

--- a wider column goes to a built-in function
alter table plans alter width type bigint;
--> 1: BREAKS? column plans.width changes type from integer to bigint, which may break function f1()

--- wider columns go to operators
alter table plans alter days type bigint, alter flags type numeric;
--> 1: BREAKS? column plans.days changes type from integer to bigint, which may break function f2()
--> 1: BREAKS? column plans.flags changes type from integer to numeric, which may break function f2()

--- a wider column is counted with, summed and cast
alter table plans alter seats type bigint;

--- a column that is given NULL takes none
alter table plans alter note set default '', alter note set not null;
--> 1: BREAKS function f4() will fail: it writes NULL to plans.note, which takes none

--- a truncated table becomes a view
alter table staging rename to staged;
create view staging as select * from staged;
--> 2: BREAKS function f5() will fail: staging is a view, and cannot be truncated

--- a key refers to a truncated table
create table staged_lines (staging int references staging);
--> 1: BREAKS? function f5() may fail: it truncates staging, to which staged_lines now refers

--- a function returns another type
drop function current_plan;
create function current_plan() returns text language sql as $$select '1'$$;
--> 2: BREAKS? function f6() may fail: function current_plan() returns text in place of integer

--- a function returns a wider type
drop function current_plan;
create function current_plan() returns bigint language sql as 'select 1';

--- a swap leaves a trigger and a key behind
create table events_new (like events including all);
alter table events rename to events_old;
alter table events_new rename to events;
--> 3: BREAKS? table events is swapped for another, and the old one takes along trigger stamped on events and foreign key remarks_event_fkey on remarks

--- a materialized view becomes a table
drop materialized view sizes;
create table sizes (count bigint);
--> 2: BREAKS function f10() will fail: sizes is not a materialized view, and cannot be refreshed

--- a materialized view becomes a view
drop materialized view sizes;
create view sizes as select count(*) from teams;
--> 2: BREAKS function f10() will fail: sizes is not a materialized view, and cannot be refreshed

--- a materialized view is made again
drop materialized view sizes;
create materialized view sizes as select count(*) from plans;

--- a table that is truncated becomes a materialized view
drop table staging;
create materialized view staging as select 1 as id;
--> 2: BREAKS function f5() will fail: staging is a view, and cannot be truncated

--- a procedure's parameter starts to give a value back
drop procedure step;
create procedure step(inout n int) language plpgsql as $$begin end$$;
--> 2: BREAKS? function f11() may fail: procedure step(integer) now needs a variable for argument 1

--- a trigger that a routine disables is renamed
alter trigger loaded on loads rename to on_load;
--> 1: BREAKS function f12() will fail: loads has no trigger loaded

--- a constraint that a routine drops is gone
alter table loads drop constraint positive;
--> 1: BREAKS function f12() will fail: loads has no constraint positive

--- one that it drops only if it exists is gone
alter table loads drop constraint small;
