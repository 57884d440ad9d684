-- A comment can be a gigabyte long, and one must not fail the read.
select objoid, objsubid, left(description, 65536)
from pg_description
where objoid in (select unnest($1::oid[])) and classoid = 'pg_class'::regclass
