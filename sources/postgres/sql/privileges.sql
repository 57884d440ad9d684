-- An account can take on any role that it is a member of, so those count too.
, mine as (select * from pg_roles where pg_has_role(oid, 'member'))
select privilege
from (values
  ('superuser', exists (select from mine where rolsuper)),
  ('create roles', exists (select from mine where rolcreaterole)),
  ('create databases', exists (select from mine where rolcreatedb)),
  ('replication', exists (select from mine where rolreplication)),
  ('bypass row security', exists (select from mine where rolbypassrls)),
  ('access to the server''s files or programs', exists (
    select from mine where rolname in ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))),
  ('create schemas or tables', exists (
    select from mine
    where has_database_privilege(mine.oid, current_database(), 'create')
      or exists (select from pg_namespace n where not starts_with(nspname, 'pg_') and has_schema_privilege(mine.oid, n.oid, 'create')))),
  ('write access', exists (
    select from mine, visible v
    where has_table_privilege(mine.oid, v.oid, 'delete, truncate') or has_any_column_privilege(mine.oid, v.oid, 'insert, update'))),
  ('read access to rows', exists (select from mine, visible v where has_any_column_privilege(mine.oid, v.oid, 'select')))
) rights (privilege, held)
where held
