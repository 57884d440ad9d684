-- Load into an empty database as a superuser; read it as traps_reader.
create schema accounting; create schema pgboss; create schema a; create schema private;
create table users (id bigint primary key, email varchar(80) not null, gone int, "Full Name" text,
  api_token text default 'secret-default-value');
alter table users drop column gone;
comment on table users is 'People who can sign in';
comment on column users.email is 'Endereço de e-mail';
create table "Users" ("ID" int);
create table pg_payments (id int);
create table "a.b" ("x.y" int);
create table a.b (z int);
create table no_columns ();
create table "订单" ("金额" numeric(12,2));
create table pgboss.job (id uuid);
create table private.salaries (amount money);
create type accounting.state as enum ('open', 'paid');
create table accounting.invoices (year int, number int, state accounting.state, tags text[],
  user_id bigint references users, primary key (year, number));
create table accounting.lines (n int, y int, foreign key (y, n) references accounting.invoices (year, number));
create table events (at date, body jsonb) partition by range (at);
create table events_2026 partition of events for values from ('2026-01-01') to ('2027-01-01');
create table vehicles (id int);
create table trucks (axles int) inherits (vehicles);
create view open_invoices as
  select i.number, u.email from accounting.invoices i join users u on u.id = i.user_id where i.state = 'open';
create materialized view invoice_counts as select email, count(*) as n from open_invoices group by email;
create extension pg_stat_statements;
do $$ begin create role traps_reader login password 'reader'; exception when duplicate_object then null; end $$;
grant usage on schema public, accounting, pgboss, a to traps_reader;
