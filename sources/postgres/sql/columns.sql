-- The array is behind a subquery so that planning does not weigh each of its elements.
select attrelid, attnum, attname, atttypid, atttypmod, attnotnull
from pg_attribute
where attrelid = any ((select $1::oid[])::oid[]) and attnum > 0 and not attisdropped
order by attrelid, attnum
