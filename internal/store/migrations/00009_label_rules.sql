-- +goose Up
-- The config file's owners and tags by pattern.
create table label_rules (
  tenant_id text primary key references tenants (id) on delete cascade,
  body      text not null
);
