-- Follows visible.sql. The first condition spares the scan where every schema may be used.
select nspname, count(*)::int, format('GRANT USAGE ON SCHEMA %I TO %I', nspname, current_user)
from owned
where exists (select from pg_namespace where not starts_with(nspname, 'pg_') and not has_schema_privilege(oid, 'usage'))
  and not has_schema_privilege(nspoid, 'usage') and oid = root
group by nspname
order by nspname
