-- The server pays for each value that it sends, so the numbers go in two:
--   table (32 bits), column number (31), not null (1); and type (32), type modifier (32).
-- The array is behind a subquery so that the planner takes the index without weighing each element.
select attrelid::int8 << 32 | (attnum::int << 1 | attnotnull::int), atttypid::int8 << 32 | (atttypmod::int8 & 4294967295), attname
from pg_attribute
where attrelid = any ((select $1::oid[])::oid[]) and attnum > 0 and not attisdropped
order by attrelid, attnum
