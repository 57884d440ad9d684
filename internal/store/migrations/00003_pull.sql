-- River keeps its own tables, and migrates them itself.

-- +goose Up
create table pull_tasks (
  tenant_id text not null references tenants (id) on delete cascade,
  kind      text not null,
  task_id   text not null,
  slot_at   bigint,
  status    text not null,
  body      text not null,
  primary key (tenant_id, kind, task_id)
);
create index pull_tasks_by_slot on pull_tasks (slot_at);

create table pull_runs (
  tenant_id   text not null,
  kind        text not null,
  task_id     text not null,
  number      bigint not null,
  id          text not null unique,
  status      text not null,
  requested   boolean not null,
  confirmed   boolean not null,
  queued_at   bigint not null,
  started_at  bigint,
  ended_at    bigint,
  message     text not null,
  lease       text not null,
  lease_until bigint,
  primary key (tenant_id, kind, task_id, number),
  foreign key (tenant_id, kind, task_id) references pull_tasks (tenant_id, kind, task_id) on delete cascade
);
create index pull_runs_open on pull_runs (queued_at) where ended_at is null;

create table pull_bookmarks (
  tenant_id     text not null,
  connection_id text primary key references connections (id) on delete cascade,
  body          text not null
);

create table pull_accounts (
  tenant_id     text not null,
  connection_id text primary key references connections (id) on delete cascade,
  target        text not null,
  content       bytea not null
);
