-- A comment can be a gigabyte long, and one must not fail the read. Null stands for every table.
select objoid, objsubid, left(description, 65536)
from pg_description
where ($1::oid[] is null or objoid = any ((select $1::oid[])::oid[])) and classoid = 'pg_class'::regclass
