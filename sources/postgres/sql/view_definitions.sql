-- With $2, a view gives null if printing it would wait: a rule depends on its own view and on all that it reads.
select ev_class,
  case when not $2::bool or not exists (
    select from pg_depend d
    where d.classid = 'pg_rewrite'::regclass and d.objid = r.oid and d.refclassid = 'pg_class'::regclass
      and d.refobjid = any (array(
        select relation from pg_locks
        where mode = 'AccessExclusiveLock' and database = (select oid from pg_database where datname = current_database())))
  ) then left(pg_get_viewdef(ev_class), $3) end
from pg_rewrite r
where ev_class = any ($1::oid[]) and rulename = '_RETURN'
