-- +goose Up
-- A tenant's open alerts are one row, so that replicas agree on them by its revision.
create table alert_ledgers (
  tenant_id text primary key references tenants (id) on delete cascade,
  revision  bigint not null,
  body      text not null
);

-- A webhook may be posted to once both times have passed.
create table webhooks (
  id           text primary key,
  tenant_id    text not null references tenants (id) on delete cascade,
  name         text not null,
  sealed       bytea not null,
  failures     bigint not null default 0,
  retry_at     bigint not null default 0,
  leased_until bigint not null default 0,
  unique (tenant_id, name)
);

create table webhook_deliveries (
  tenant_id  text not null,
  webhook_id text not null references webhooks (id) on delete cascade,
  revision   bigint not null,
  position   bigint not null,
  id         text not null,
  created_at bigint not null,
  body       text not null,
  primary key (webhook_id, revision, position)
);
