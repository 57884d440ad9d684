-- A catalog row cannot change without getting the id of a new transaction as its xmin, nor go without
-- lowering a count. That covers a schema's own rows. What it borrows from elsewhere is taken by name.
, seen as materialized (select oid, xmin as writer, nspoid, nspname, relname, relkind, root from visible),
facts (nspoid, fact) as (
  select nspoid, concat('relations ', writer, ' ', count(*), ' ', sum(hashoid(oid))) from seen group by nspoid, writer
  union all
  -- The large catalogs are joined to pg_class itself, whose size the planner knows and which workers
  -- can share. Rows written along with their table's own are covered by it.
  select relnamespace, concat('columns ', a.xmin, ' ', count(*))
  from pg_attribute a join pg_class c on c.oid = a.attrelid
  where c.relkind in ('r', 'p', 'v', 'm', 'f') and not a.xmin = c.xmin
  group by relnamespace, a.xmin
  union all
  select relnamespace, concat('comments ', d.xmin, ' ', count(*))
  from pg_description d join pg_class c on c.oid = d.objoid
  where d.classoid = 'pg_class'::regclass and c.relkind in ('r', 'p', 'v', 'm', 'f')
  group by relnamespace, d.xmin
  union all
  select connamespace, concat('keys ', xmin, ' ', count(*)) from pg_constraint where contype in ('p', 'f') group by connamespace, xmin
  union all
  select connamespace, row('target', k.oid, target.nspname, target.relname,
    array(select attname from pg_attribute where attrelid = k.confrelid and attnum = any (k.confkey) order by attnum))::text
  from pg_constraint k join seen target on target.oid = k.confrelid
  where k.contype = 'f'
  union all
  -- Built-in types have no entry in pg_depend, and cannot be renamed.
  select relnamespace, concat('type ', refobjid, ' ', format_type(refobjid, null))
  from pg_depend join pg_class c on c.oid = objid
  where classid = 'pg_class'::regclass and refclassid = 'pg_type'::regclass and objsubid > 0
  group by relnamespace, refobjid
  union all
  select unnest(array[root.nspoid, part.nspoid]), row('partition', root.oid, part.nspname, part.relname)::text
  from seen part join seen root on root.oid = part.root
  where part.root <> part.oid and root.relkind = 'p'
  union all
  select nspoid, concat('views ', r.xmin, ' ', count(*), ' ', (select sum(hashtextextended(concat(oid, enumlabel), 0)) from pg_enum))
  from pg_rewrite r join seen on seen.oid = r.ev_class and relkind in ('v', 'm')
  group by nspoid, r.xmin
  union all
  select nspoid, row('used', refobjid, refobjsubid, (pg_identify_object(refclassid, refobjid, refobjsubid)).identity,
    (select relnatts from pg_class where oid = refobjid), exists (select from owned where oid = refobjid))::text
  from pg_rewrite r join seen on seen.oid = r.ev_class and relkind in ('v', 'm')
  join pg_depend on classid = 'pg_rewrite'::regclass and objid = r.oid
  group by nspoid, refclassid, refobjid, refobjsubid
)
-- A server restored from a backup hands out the same transaction ids again, but has also restarted.
select n.nspname, concat(sum(hashtextextended(fact, 0)), '/', extract(epoch from pg_postmaster_start_time()))
from facts join pg_namespace n on n.oid = nspoid
where nspoid in (select nspoid from seen where root = oid or root not in (select oid from seen where relkind = 'p'))
group by n.nspname
