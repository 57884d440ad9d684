-- What is read by a view that the account cannot see, and the parents of inheriting tables, whose
-- columns are also their children's.
select used.nspname, used.relname,
  (select attname from pg_attribute where attrelid = d.refobjid and attnum = d.refobjsubid and attnum > 0)
from owned v
join pg_rewrite r on r.ev_class = v.oid and r.rulename = '_RETURN'
join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid and d.refclassid = 'pg_class'::regclass
join visible used on used.oid = d.refobjid
where not has_schema_privilege(v.nspoid, 'usage')
union
select nspname, relname, null from visible
where relkind <> 'p' and oid in (select inhparent from pg_inherits)
order by 1, 2, 3
