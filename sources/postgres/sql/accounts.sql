-- Tables of one schema, owner and list of grants give the same answer, so one of each is asked about.
, alike as materialized (
  select nspoid, min(oid::int8)::oid as sample, array_agg(oid::int8) as members
  from visible
  group by nspoid, relowner, relacl::text,
    case when oid in (select attrelid from pg_attribute where attacl is not null) then oid end
),
-- An account can take on any role that it is a member of, whether or not it inherits from it.
hats as materialized (
  select account.oid as account, role.oid as role, role.rolsuper
  from pg_roles account
  join pg_roles role on role.oid = account.oid
    or not account.rolsuper and role.oid in (select roleid from pg_auth_members) and pg_has_role(account.oid, role.oid, 'member')
  where account.rolcanlogin and has_database_privilege(account.oid, current_database(), 'connect')
),
rights as materialized (
  select account, sample, bool_or(has_any_column_privilege(role, sample, 'select')) as reads
  from hats, alike
  where has_schema_privilege(role, nspoid, 'usage')
    and (has_table_privilege(role, sample, 'delete, truncate') or has_any_column_privilege(role, sample, 'select, insert, update'))
  group by account, sample
),
-- Everyone on a server may connect by default, so that alone does not make an account this database's.
named as (
  select unnest(array[datdba] || array(select grantee from aclexplode(datacl))) as role from pg_database where datname = current_database()
  union
  select unnest(array[nspowner] || array(select grantee from aclexplode(nspacl))) from pg_namespace where not starts_with(nspname, 'pg_')
)
select pg_get_userbyid(account) as name,
  bool_or(rolsuper or role = (select datdba from pg_database where datname = current_database())),
  array(select unnest(members) from rights r join alike using (sample) where r.account = hats.account and reads)
from hats
group by account
having bool_or(rolsuper or role in (select role from named)) or account in (select account from rights)
order by name
