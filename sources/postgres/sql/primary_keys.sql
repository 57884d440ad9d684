select conrelid, unnest(conkey)
from pg_constraint
where conrelid in (select unnest($1::oid[])) and contype = 'p'
