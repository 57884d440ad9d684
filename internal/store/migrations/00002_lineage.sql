-- +goose Up
-- Each write to a tenant's lineage raises its revision, and so holds this row's lock until it commits.
create table lineage_heads (
  tenant_id text primary key references tenants (id) on delete cascade,
  revision  bigint not null,
  horizon   bigint not null default 0
);

-- A deleted record keeps its row for a while, without a body, so that other replicas learn of it.
create table lineage_records (
  tenant_id   text not null references tenants (id) on delete cascade,
  id          text not null,
  scope       text,
  revision    bigint not null,
  received_at bigint,
  body        text,
  primary key (tenant_id, id)
);
create index lineage_records_by_revision on lineage_records (tenant_id, revision, id);
create index lineage_records_by_scope on lineage_records (tenant_id, scope) where scope is not null;

create table lineage_runs (
  tenant_id   text not null references tenants (id) on delete cascade,
  id          text not null,
  job         text not null,
  namespace   text not null,
  run_id      text not null,
  began_at    bigint not null,
  received_at bigint not null,
  body        text not null,
  primary key (tenant_id, id)
);
create index lineage_runs_by_job on lineage_runs (tenant_id, job, began_at);
create index lineage_runs_by_namespace on lineage_runs (tenant_id, namespace, began_at);
create index lineage_runs_by_receipt on lineage_runs (tenant_id, received_at);

create table producers (
  id         text primary key,
  tenant_id  text not null references tenants (id) on delete cascade,
  namespace  text not null,
  created_at bigint not null,
  heard_at   bigint,
  settings   text not null,
  sealed     bytea,
  unique (tenant_id, namespace)
);

create table run_counts (
  tenant_id   text not null references tenants (id) on delete cascade,
  namespace   text not null,
  from_time   bigint not null,
  to_time     bigint not null,
  expected    bigint not null,
  received_at bigint not null,
  primary key (tenant_id, namespace)
);
