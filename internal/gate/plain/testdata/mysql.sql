create table customers (id int auto_increment primary key, email varchar(80) not null unique, name varchar(40), region varchar(10), spare int);
create table orders (
  id int auto_increment primary key, customer_id int, total decimal(10,2), coupon varchar(20), status enum('new','paid') default 'new',
  qty int, twice int as (qty * 2), low int, high int, constraint sane check (low <= high), key by_coupon (coupon(5), status),
  constraint buyer foreign key (customer_id) references customers (id));
create table audit (id int auto_increment primary key, what varchar(20));
create table d (id int primary key, k int);
create view names as select id, name from customers;
create view short_names as select name from names;
create function f0() returns int reads sql data return (select count(region) from customers);
create view counted as select f0() as n;
create procedure p0() select total from orders where status = 'paid';
create procedure add_column(t varchar(64), c varchar(64)) begin
  if not exists (select 1 from information_schema.columns where table_schema = database() and table_name = t and column_name = c) then
    set @sql = concat('alter table `', t, '` add `', c, '` int'); prepare s from @sql; execute s; deallocate prepare s;
  end if;
end;
create trigger audited after insert on orders for each row insert into audit (what) values (new.coupon);

--- a trigger reads a renamed column
alter table orders change coupon promo varchar(20);
--> 1: BREAKS column orders.coupon is renamed to promo, which breaks trigger audited on orders

--- a trigger writes a dropped table
drop table audit;
--> 1: BREAKS table audit is dropped, which breaks trigger audited on orders

--- a trigger lacks a new required column
alter table audit add who int not null;
--> 1: BREAKS column audit.who is now required and has no default, which breaks trigger audited on orders

--- an ENUM needs no value
alter table audit add level enum('low','high') not null;

--- views read a dropped column
alter table :db.customers drop name;
--> 1: BREAKS column customers.name is dropped, which breaks view names and view short_names

--- a view calls a function that breaks
alter table customers drop column region;
--> 1: BREAKS column customers.region is dropped, which breaks function f0 and view counted

--- a view calls a dropped function
drop function f0;
--> 1: BREAKS function f0 is dropped, which breaks view counted

--- a replaced view loses a column
create or replace view names as select id from customers;
--> 1: BREAKS column names.name is dropped, which breaks view short_names

--- a view is altered, and then its column dropped
alter algorithm = merge definer = current_user sql security invoker view names (id, name) as select id, email from customers with local check option;
alter table customers drop name;

--- a star is expanded when the view is made
create view everything as select *, id + 1, count(*) over () n from d;
alter table d drop k;
--> 2: BREAKS column d.k is dropped, which breaks view everything

--- a later column is neither in a star nor ambiguous
create view pairs as select d.*, what from d join audit on audit.id = k;
alter table d add what int;
alter table d drop what, add more int;
alter table d add what int;

--- a view of what is missing
create view v as select nothing from d;
create view w as select d.id, audit.id from d, audit;
--> 1: REFUSED d has no column nothing
--> 2: REFUSED view w would have two columns of one name

--- an ENUM loses a label
alter table orders modify status enum('new') default 'new';
--> 1: BREAKS column orders.status changes type from enum('new','paid') to enum('new'), which breaks procedure p0

--- more labels, and longer text
alter table orders modify status enum('new','sent','paid') not null default 'new', modify coupon varchar(40);
alter table customers modify name mediumtext;

--- types as the catalog spells them
create table t (a integer(5) unsigned, b bool, c numeric, d dec(5), e float(30), f real, g national char, h character varying(3), i long, j text(100),
  k blob(70000), l bit, m year, n datetime(0), o timestamp(3) null default current_timestamp(3) on update current_timestamp(3), p json, q set('a', 'it''s'),
  r char(2) character set binary, s smallint zerofill, t serial, u double precision(6,2), v tinyint(1) unsigned, w geometrycollection, x nvarchar(4) collate utf8mb3_bin default _utf8mb3'x',
  y int8 signed default -1 comment 'why', z binary default 0x41) engine = InnoDB default charset utf8mb4, comment 'all';

--- rarer spellings, and a column that is dropped and added again
create table t (a national varcharacter(5), b long character varying, c sql_tsi_year(4) unsigned, d int, key (d, a)) table_checksum 1;
alter table t drop d, add d int not null;

--- a column is added again with a type of another size than its key's
create table t (a int, d int, key k (d, a));
alter table t drop d, add d bigint;
--> 2: REFUSED? column t.d is added again with another type, and index k on t keeps its old length: use MODIFY

--- clauses go by the old names, and places by the new
alter table d add a int first, change k id bigint after a, rename column id to k, add (b int, c int), add index (b, c), algorithm = copy;

--- tables swap in turn
create table shadow like orders;
alter table shadow add note text;
drop trigger audited;
rename table orders to old, shadow to orders;
drop table old;

--- a table is made from a query
create table t (extra int, name char(50)) as select id, name, email from customers;

--- a temporary table hides a real one once
create temporary table audit (a int); drop table audit; drop temporary table if exists audit;

--- the server's names for keys
create table t (a int, b int unique, c int, key (b), foreign key (a) references d (id), foreign key (c) references d (id) on delete cascade, check (a > 0));
alter table t drop foreign key t_ibfk_1, drop index b_2, add index later (c, a);
alter table t rename to u;
alter table u drop foreign key u_ibfk_2;

--- an index shrinks, and a prefix follows a rename
drop trigger audited; drop procedure p0;
alter table orders rename column coupon to promo;
alter table orders drop status;
alter table orders drop promo;

--- a foreign key is in the way
drop table customers;
--> 1: REFUSED table customers cannot be dropped: foreign key buyer on orders depends on it
--> 1: BREAKS table customers is dropped, which breaks view names, function f0, view short_names and 1 more

--- a foreign key holds its column and its index
alter table orders modify customer_id bigint;
alter table orders drop customer_id;
--> 1: REFUSED column orders.customer_id cannot be given that type: foreign key buyer on orders depends on it
--> 2: REFUSED column orders.customer_id cannot be dropped: foreign key buyer on orders depends on it

--- a foreign key needs its index
alter table orders drop index buyer;
--> 1: REFUSED index buyer on orders cannot be dropped: foreign key buyer on orders depends on it

--- the key goes first
alter table orders drop foreign key buyer, drop customer_id;

--- a foreign key that cannot be made
alter table d add big bigint, add foreign key (big) references customers (id);
alter table d add foreign key (k) references customers (spare);
alter table d add constraint buyer foreign key (k) references customers (id);
--> 1: REFUSED foreign key d_ibfk_1 on d joins columns whose types differ
--> 2: REFUSED table customers has no index on the columns that foreign key d_ibfk_2 on d refers to
--> 3: REFUSED foreign key buyer on orders already exists

--- without checks, a key waits for its table
set foreign_key_checks = 0;
create table child (parent_id int, foreign key (parent_id) references parent (id));
create table parent (id int primary key);

--- without checks, a key is left behind
create table child (d_id int, foreign key (d_id) references d (id));
set session foreign_key_checks = off;
drop table d;
--> 3: BREAKS table d is dropped, which breaks foreign key child_ibfk_1 on child

--- a generated column is in the way
alter table orders drop qty;
--> 1: REFUSED column orders.qty cannot be dropped: generated column orders.twice depends on it

--- MySQL: expressions are not rewritten
alter table orders rename column qty to amount;
alter table orders rename column low to least;
--> 1: REFUSED column orders.qty cannot be renamed: generated column orders.twice depends on it
--> 2: REFUSED column orders.low cannot be renamed: constraint sane on orders depends on it

--- MariaDB: expressions are rewritten
alter table orders rename column qty to amount, rename column low to least;

--- AUTO_INCREMENT needs its key
alter table audit drop primary key;
--> 1: REFUSED column audit.id is AUTO_INCREMENT, and would be in no key

--- partitions
create table t (id int, at date, primary key (id, at)) partition by range (year(at)) (partition p0 values less than (2020));
alter table t add partition (partition p1 values less than (2030), partition p2 values less than maxvalue);
alter table t drop partition p0, p1;
alter table d add n int partition by hash (id) partitions 2;
alter table d remove partitioning;
alter table audit convert to character set utf8mb4 collate utf8mb4_bin;

--- a partition key must be in each unique key
alter table d partition by hash (k) partitions 2;
--> 1: REFUSED index PRIMARY on d is unique, and lacks the column k that its table is partitioned by

--- names that are missing or taken
alter table nothing add a int;
alter table d add k int;
alter table d drop index nothing;
create table names (a int);
drop view d;
drop trigger nothing;
call nothing();
--> 1: REFUSED table nothing does not exist
--> 2: REFUSED column d.k already exists
--> 3: REFUSED index nothing on d does not exist
--> 4: REFUSED view names already exists
--> 5: REFUSED table d is no view
--> 6: REFUSED trigger nothing does not exist
--> 7: REFUSED procedure nothing does not exist

--- rows of what is missing
update d set nothing = 's3cret';
insert into nothing values (1);
insert into customers (name) values ('s3cret');
delete from :db.nothing;
--> 1: REFUSED d has no column nothing
--> 2: REFUSED table nothing does not exist
--> 3: REFUSED an INSERT into customers leaves out the required column email
--> 4: REFUSED table nothing does not exist

--- rows
insert into d values (1, 2), (3, 4) on duplicate key update k = k + 1;
insert ignore into customers (name) values ('x');
update orders o join customers c on c.id = o.customer_id set o.coupon = c.name;
select count(*) into @n from d; select 1 from dual; truncate d; analyze table d; start transaction; commit;

--- DDL is not rolled back
start transaction; drop table audit; rollback;
--> 1: BREAKS table audit is dropped, which breaks trigger audited on orders

--- a new routine names what is missing
create procedure p1() select nothing from d;
--> 1: BREAKS procedure p1 will fail: d has no column nothing

--- a trigger names what is missing
create trigger g before insert on d for each row set new.nothing = 1;
--> 1: REFUSED column d.nothing does not exist

--- a procedure is made, called and dropped
DELIMITER $$
drop procedure if exists up$$
create definer = current_user procedure up() comment 'once' modifies sql data
main: begin
  declare n int default 0;
  select count(*) into n from information_schema.COLUMNS c where c.TABLE_SCHEMA = schema() and c.TABLE_NAME = 'd' and c.COLUMN_NAME in ('k', 'j');
  if n = 0 then leave main;
  elseif (select data_type from information_schema.columns where table_name = 'd' and table_schema = database() and column_name = 'k') <> 'bigint' then
    alter table d modify k bigint;
  else drop table audit;
  end if;
end main$$
DELIMITER ;
call up(); call up;
drop procedure up;
--> 14: BREAKS table audit is dropped, which breaks trigger audited on orders

--- a procedure of the database is called
call add_column('d', 'k'); call add_column('d', 'j'); update d set j = k;

--- handlers
create procedure up() begin
  declare duplicate condition for sqlstate '42S21';
  declare continue handler for 1091, duplicate begin end;
  alter table d add k int, add never int;
  alter table d drop nothing;
  begin declare exit handler for sqlexception set @failed = 1; drop table nothing; drop table audit; end;
  alter table d add j int;
end;
call up(); drop procedure up;

--- a handler for another error
create procedure up() begin declare continue handler for 1060 begin end; alter table d drop nothing; end;
call up(); drop procedure up;
--> 2: REFUSED column d.nothing does not exist

--- a cursor over the catalog
create procedure up() begin
  declare done int default false; declare t, k varchar(64);
  declare found cursor for select u.table_name, u.constraint_name from information_schema.key_column_usage u
    join information_schema.table_constraints c using (constraint_schema, constraint_name, table_name)
    where u.table_schema = database() and c.constraint_type = 'FOREIGN KEY' and referenced_table_name like 'cust%';
  declare continue handler for not found set done = true;
  open found;
  next: loop
    fetch found into t, k;
    if done then leave next; end if;
    set @sql = concat_ws(' ', 'alter table', t, 'drop foreign key', k); prepare s from @sql; execute s;
  end loop;
  close found;
end;
call up(); drop procedure up;
alter table orders drop customer_id;

--- a prepared statement is decided
set @sql = (select if((select count(*) from information_schema.statistics where table_name = 'orders' and table_schema = database() and index_name = 'by_coupon') > 0,
  'select 1', 'create index by_coupon on orders (coupon)'));
prepare s from @sql; execute s; deallocate prepare s;
select case group_concat(column_name order by seq_in_index desc) when 'status,coupon' then 'alter table orders drop total' else 'do 0' end into @sql
from information_schema.statistics where table_schema = ':db' and table_name = 'orders' and index_name = 'by_coupon' group by index_name;
prepare s from @sql; execute s;
--> 6: BREAKS column orders.total is dropped, which breaks procedure p0

--- a function tells what exists
create function has_table(t text) returns bool reads sql data return exists (select * from information_schema.tables where table_schema = database() and table_name = t);
set @sql := if(has_table('nothing'), 'drop table audit', 'create table nothing (a int)'); prepare s from @sql; execute s;

--- a condition on rows goes both ways
set @sql = if((select count(*) from audit) = 0, 'drop table audit', 'select "s3cret"'); prepare s from @sql; execute s;
--> 1: BREAKS? table audit is dropped, which breaks trigger audited on orders

--- a loop over rows, and a guard on them
create procedure up() begin
  declare n int default 1;
  while n > 0 do update d set k = n where k is null limit 100; set n = row_count(); end while;
  if exists (select 1 from d where k is null) then signal sqlstate '45000' set message_text = 's3cret'; end if;
  alter table d modify k int not null default 0;
end;
call up(); drop procedure up;

--- dynamic SQL that cannot change structure
select concat('alter table audit auto_increment = ', coalesce(max(id), 0) + 1) into @sql from orders; prepare s from @sql; execute s;
set @sql = concat('update d set k = ', connection_id()); prepare s from @sql; execute s;

--- dynamic SQL that may
set @sql = concat('drop table ', (select what from audit)); prepare s from @sql; execute s;
source more.sql
--> 1: GAP it runs SQL that is built from values which are not known, and that may change structure
--> 2: GAP it reads another file, which is not followed

--- what mysqldump writes
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */; /*!50503 SET NAMES utf8mb4 */;
CREATE DATABASE /*!32312 IF NOT EXISTS*/ `:db` /*!40100 DEFAULT CHARACTER SET utf8mb4 */; USE `:db`;
DROP TABLE IF EXISTS `customers`;
CREATE TABLE `customers` (`id` int NOT NULL AUTO_INCREMENT, `name` varchar(40) DEFAULT NULL, `region` varchar(10) DEFAULT NULL, PRIMARY KEY (`id`) USING BTREE) ENGINE=InnoDB AUTO_INCREMENT=3;
LOCK TABLES `customers` WRITE; /*!40000 ALTER TABLE `customers` DISABLE KEYS */; INSERT INTO `customers` VALUES (1,'it\'s',NULL); UNLOCK TABLES;
/*!50001 DROP VIEW IF EXISTS `names`*/; /*!50001 CREATE VIEW `names` AS SELECT 1 AS `id`, 1 AS `name`*/;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=CURRENT_USER*/ /*!50003 TRIGGER `named` BEFORE INSERT ON `customers` FOR EACH ROW BEGIN SET NEW.name = trim(NEW.name); END */;;
/*!50106 CREATE*/ /*!50106 EVENT `tidy` ON SCHEDULE EVERY 1 DAY DISABLE DO delete from audit */ ;;
DELIMITER ;
/*!50001 DROP VIEW IF EXISTS `names`*/;
/*!50001 CREATE ALGORITHM=UNDEFINED */ /*!50013 DEFINER=`root`@`localhost` SQL SECURITY INVOKER */ /*!50001 VIEW `names` AS select `customers`.`id` AS `id`,`customers`.`name` AS `name` from `customers` */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;

--- an event breaks, unasked
create event tidy on schedule every 1 day do delete from d where k = 0;
alter event tidy rename to clean;
alter table d drop k;
--> 3: BREAKS column d.k is dropped, which breaks event clean

--- another database, unasked
create table if not exists archive.t (a int); insert into archive.t select * from archive.u;
use archive;
drop table audit;
--> 3: GAP table archive.audit is dropped, and is not wholly within what the connection reads

--- a database of the migration's own, unasked
create database scratch; create table scratch.t (a int); alter table scratch.t drop b; drop database scratch;
--> 1: REFUSED column scratch.t.b does not exist

--- statements that run together
drop table d
drop table audit;
update d set k = 1
alter table orders drop total;
--> 1: GAP its syntax is not understood
--> 3: GAP its syntax is not understood

--- MySQL: what only MariaDB has
alter table d add column if not exists z int;
create or replace table t (a int);
--> 1: REFUSED MySQL has no IF NOT EXISTS in this place: only MariaDB does
--> 2: REFUSED MySQL has no OR REPLACE in this place: only MariaDB does

--- MariaDB: its own syntax
alter table d add column z uuid;
alter table d add primary key if not exists (id);
alter online table d nowait add y inet6 invisible;
alter table d add system versioning;
alter table audit charset default collate default;
create sequence s start with 5; create table t (a int default next value for s, b int default (1 + 2) not null, c text compressed) with system versioning;
select nextval(s); alter sequence s restart; drop table t; drop sequence if exists s, nothing;
set statement max_statement_time = 60 for alter table audit add n int;

--- MariaDB: IF EXISTS on each clause
alter table if exists nothing add a int;
alter table orders add if not exists total int, drop if exists nothing, modify if exists nothing int, change column if exists low low bigint,
  add index if not exists by_coupon (qty), drop key if exists nothing, drop foreign key if exists nothing, drop constraint if exists nothing,
  add constraint buyer foreign key if not exists (customer_id) references customers (id), rename column if exists nothing to other;
create index if not exists by_coupon on orders (qty); create or replace index by_coupon on orders (qty); drop index if exists nothing on d;

--- MariaDB: OR REPLACE
create or replace table audit (id int);
create or replace function f0() returns int return 1;
--> 1: BREAKS column audit.what is gone, which breaks trigger audited on orders

--- MariaDB: blocks outside a routine
DELIMITER //
begin not atomic
  for r in (select table_name as t from information_schema.tables where table_schema = database() and table_name in ('d', 'audit') order by 1) do
    execute immediate concat('alter table ', r.t, ' add tenant int');
  end for;
end//
if version() like '%MariaDB%' then update d set tenant = 1; alter table orders drop total; end if//
--> 7: BREAKS column orders.total is dropped, which breaks procedure p0
