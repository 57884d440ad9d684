-- +goose Up
-- An "edits" column says at which revision each part last changed, and is null at revision 1. A tenant's
-- things share one counter, so that none repeats a revision of a deleted namesake.
alter table tenants add column last_edit bigint not null default 1;
alter table tenants add column edits text;
alter table connections add column edits text;
alter table bi_sources add column edits text;
alter table mappings add column edits text;

-- Earlier versions of annotations. position counts the bytes of all that the tenant has had, up to
-- and with this one: it gives their order, and tells which are past the quota.
create table annotation_history (
  tenant_id     text not null references tenants (id) on delete cascade,
  position      bigint not null,
  urn           text not null,
  connection_id text references connections (id) on delete cascade,
  revision      bigint not null,
  body          text not null,
  primary key (tenant_id, position)
);
create index annotation_history_by_urn on annotation_history (tenant_id, urn);
create index annotation_history_by_connection on annotation_history (connection_id);
