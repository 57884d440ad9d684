create table items (id int auto_increment primary key, name varchar(20), body varchar(80), price int, key by_price (price), fulltext key words (body));
create table pairs (a int, b int);
create table duos (a int, b int);
create table sales (id int primary key, note varchar(20), who varchar(20) not null default 'x', total int, extra int);
create table hits (page int, n int, unique key one_each (page));
create table logs (id int, what varchar(20));
create table staging (id int primary key);
create table parents (id int primary key, name varchar(20));
create table children (parent int, constraint kin foreign key (parent) references parents (id));
create trigger named before insert on parents for each row set new.name = 'n';
create view log_ids as select id from logs;
create procedure p1() begin declare x, y int; select * into x, y from pairs limit 1; end;
create procedure p2() begin declare x, y int; declare c cursor for select * from duos; open c; fetch c into x, y; close c; end;
create procedure p3() update items join hits on page = id set name = 'x';
create procedure p4() select count(*) from (select staging.*, items.name from staging join items using (id)) as joined;
create procedure p5() select id from items force index (by_price) where match (body) against ('word');
create procedure p6() insert into sales (id, note, who, total) values (1, null, default, 2);
create procedure p7() insert into hits (page, n) values (1, 1) on duplicate key update n = n + 1;
create procedure p8() insert into log_ids (id) values (1);
create procedure p9() truncate staging;
create table teams (id int primary key, region int not null, name varchar(20));
create procedure p10() select id, name, count(*) from teams group by id;
create procedure p11() select id, max(name) as name from teams group by id;
create table loads (id int, n int, key by_id (id), key by_n (n));
create procedure p12() begin alter table loads drop index by_id; alter table loads add index by_id (id); end;
create procedure p13() begin drop index by_n on loads; create index by_n on loads (n); create index brief on loads (id, n); drop index brief on loads; end;
create table spares (id int, old int, key by_old (old), key by_id (id));
create procedure p14() begin
  begin declare continue handler for 1091 begin end; alter table spares drop index by_old; alter table spares drop old; end;
  alter table spares drop index by_id; alter table spares add index by_id (id), add old int, add index by_old (old);
end;
insert into pairs values (1, 2);
insert into duos values (1, 2);

--- SELECT * INTO gets a column more
alter table pairs add c int;
--> 1: BREAKS procedure p1 will fail: a row and the variables that take it do not agree: 3 columns against 2

--- GROUP BY loses the primary key
alter table teams drop primary key, add primary key (region, id);
--> 1: BREAKS? procedure p10 may fail: teams has no key within its GROUP BY, which the other columns that it selects need

--- a unique key takes its place
alter table teams drop primary key, add primary key (region, id), add unique (id);

--- a cursor gets a column more
alter table duos add c int;
--> 1: BREAKS procedure p2 will fail: a row and the variables that take it do not agree: 3 columns against 2

--- a star passes over a new invisible column
alter table pairs add c int invisible;

--- the column that an UPDATE sets becomes ambiguous
alter table hits add name varchar(20);
--> 1: BREAKS procedure p3 will fail: more than one column is called name

--- a subquery gets two columns of one name
alter table staging add name varchar(20);
--> 1: BREAKS procedure p4 will fail: its subquery joined has two columns of one name

--- a hint loses its index
drop index by_price on items;
--> 1: BREAKS procedure p5 will fail: items has no index by_price for its hint

--- a hint's index is renamed
alter table items rename index by_price to price_idx;
--> 1: BREAKS procedure p5 will fail: items has no index by_price for its hint

--- a hint's index is made again
alter table items drop index by_price, add index by_price (price, name);

--- MySQL: a hint's index is hidden
alter table items alter index by_price invisible;
--> 1: BREAKS procedure p5 will fail: items has no index by_price for its hint

--- MariaDB: a hint's index is ignored
alter table items alter index by_price ignored;
--> 1: BREAKS procedure p5 will fail: items has no index by_price for its hint

--- MATCH loses its index
alter table items drop index words, add fulltext key more_words (name, body);
--> 1: BREAKS procedure p5 will fail: items has no full-text index on just body

--- a column that is given NULL takes none
alter table sales modify note varchar(20) not null default '';
--> 1: BREAKS procedure p6 will fail: it writes NULL to sales.note, which takes none

--- a column that is given DEFAULT has none
alter table sales alter who drop default;
--> 1: BREAKS column sales.who is now required and has no default, which breaks procedure p6

--- MySQL: DROP DEFAULT takes even NULL away
alter table sales alter extra drop default;
--> 1: BREAKS column sales.extra is now required and has no default, which breaks procedure p6

--- MariaDB: DROP DEFAULT leaves NULL
alter table sales alter extra drop default;

--- a written column becomes generated
alter table sales drop total;
alter table sales add total int as (id * 2);
--> 2: BREAKS procedure p6 will fail: sales.total is always generated, and cannot be given a value

--- an upsert loses its key
alter table hits drop index one_each;
--> 1: BREAKS? procedure p7 may fail: hits has no unique key for its upsert to meet, so that adds a row each time

--- an upsert's key gets a column with a default
alter table hits add site int not null default 1, drop index one_each, add unique key (site, page);

--- an INSERT through a view lacks a required column
alter table logs add who int not null;
--> 1: BREAKS column logs.who is now required and has no default, which breaks procedure p8

--- a written view becomes read-only
create or replace view log_ids as select distinct id from logs;
--> 1: BREAKS procedure p8 will fail: view log_ids is not updatable

--- a truncated table becomes a view, unasked
rename table staging to staged;
create view staging as select * from staged;
--> 2: BREAKS procedure p9 will fail: staging is a view, and cannot be truncated

--- a key refers to a truncated table
create table staged_lines (staging int, foreign key (staging) references staging (id));
--> 1: BREAKS? procedure p9 may fail: it truncates staging, to which staged_lines now refers

--- a trigger writes its own table
create trigger again after insert on logs for each row update logs set what = 'x';
--> 1: BREAKS trigger again on logs will fail: a trigger cannot write to its own table

--- a swap leaves a trigger and a key behind
create table parents_new like parents;
rename table parents to parents_old, parents_new to parents;
--> 2: BREAKS? table parents is swapped for another, and the old one takes along trigger named on parents and foreign key kin on children

--- a swap drops a trigger with the old table
alter table children drop foreign key kin;
create table parents_new like parents;
rename table parents to parents_old, parents_new to parents;
drop table parents_old;
--> 3: BREAKS? table parents is swapped for another, and the old one takes along trigger named on parents

--- a swap moves the trigger and the key
create table parents_new like parents;
rename table parents to parents_old, parents_new to parents;
alter table children drop foreign key kin;
alter table children add constraint kin foreign key (parent) references parents (id);
drop table parents_old;
create trigger named before insert on parents for each row set new.name = 'n';

--- an index that a procedure's ALTER TABLE drops is renamed
alter table loads rename index by_id to id_idx;
--> 1: BREAKS procedure p12 will fail: loads has no index by_id

--- an index that a procedure drops is gone
drop index by_n on loads;
--> 1: BREAKS procedure p13 will fail: loads has no index by_n

--- it is made again
alter table loads drop index by_n, add index by_n (n, id);

--- a handler catches that there is nothing to drop
alter table spares drop old;

--- the handler's block has ended
drop index by_id on spares;
--> 1: BREAKS procedure p14 will fail: spares has no index by_id
