-- Migrations run unchanged on SQLite and PostgreSQL. Times are microseconds since 1970; a "body" or
-- "settings" column is JSON. Every row below a tenant has tenant_id, and goes when the tenant does.

-- +goose Up
create table instance_secrets (
  id     text primary key,
  sealed bytea not null
);

create table tenants (
  id             text primary key,
  slug           text not null unique,
  name           text not null,
  networks       text not null,
  declared_by    text not null,
  revision       bigint not null default 1,
  notes_revision bigint not null default 1
);

create table api_keys (
  id         text primary key,
  tenant_id  text not null references tenants (id) on delete cascade,
  name       text not null,
  role       text not null,
  hash       bytea not null unique,
  created_at bigint not null
);
create index api_keys_by_tenant on api_keys (tenant_id);

create table audit_log (
  tenant_id text not null references tenants (id) on delete cascade,
  at        bigint not null,
  actor     text not null,
  action    text not null,
  subject   text not null
);
create index audit_log_by_time on audit_log (tenant_id, at);

create table connections (
  id          text primary key,
  tenant_id   text not null references tenants (id) on delete cascade,
  name        text not null,
  revision    bigint not null,
  declared_by text not null,
  created_at  bigint not null,
  settings    text not null,
  sealed      bytea,
  head        text not null default '{}',
  unique (tenant_id, name)
);

create table layers (
  tenant_id     text not null,
  connection_id text not null references connections (id) on delete cascade,
  number        bigint not null,
  whole         boolean not null,
  content       bytea not null,
  primary key (connection_id, number)
);

create table versions (
  tenant_id     text not null,
  connection_id text not null references connections (id) on delete cascade,
  number        bigint not null,
  captured_at   bigint not null,
  layer         bigint not null,
  revision      bigint not null,
  primary key (connection_id, number)
);
create index versions_by_revision on versions (tenant_id, revision);

create table changes (
  tenant_id     text not null,
  connection_id text not null references connections (id) on delete cascade,
  version       bigint not null,
  position      bigint not null,
  revision      bigint not null,
  captured_at   bigint not null,
  kind          text not null,
  table_urn     text not null,
  body          text not null,
  primary key (connection_id, version, position)
);
create index changes_by_revision on changes (tenant_id, revision desc, position);
create index changes_by_table on changes (table_urn);

create table annotations (
  tenant_id     text not null references tenants (id) on delete cascade,
  urn           text not null,
  connection_id text references connections (id) on delete cascade,
  body          text not null,
  primary key (tenant_id, urn)
);
create index annotations_by_connection on annotations (connection_id);

create table mappings (
  tenant_id text not null references tenants (id) on delete cascade,
  name      text not null,
  owner     text not null,
  body      text not null,
  primary key (tenant_id, name)
);
