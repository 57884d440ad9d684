-- +goose Up
create table bi_sources (
  id          text primary key,
  tenant_id   text not null references tenants (id) on delete cascade,
  name        text not null,
  declared_by text not null,
  created_at  bigint not null,
  settings    text not null,
  sealed      bytea,
  state       text not null,
  unique (tenant_id, name)
);
