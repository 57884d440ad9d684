-- Load into an empty database on a case-sensitive file system.
create table contract (id int unsigned primary key, title varchar(40) comment 'Título');
create table CONTRACT (code char(3));
create table `order items` (`unit price` decimal(10,2), size enum('s','m'), doc json);
create table doomed (x int);
create view broken as select x from doomed;
drop table doomed;
create view titles as select title from contract where id > 0;
create table sys (id int);
create table logs (at date not null) partition by range (year(at)) (partition p2026 values less than (2027));
