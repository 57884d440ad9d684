select quote_ident(n.nspname), pg_has_role('pg_read_all_stats', 'usage') and has_schema_privilege(n.oid, 'usage')
from pg_extension e
join pg_namespace n on n.oid = e.extnamespace
where e.extname = 'pg_stat_statements'
