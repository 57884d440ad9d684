-- A number or a null costs the driver no allocation, and a text does.
select table_name, ordinal_position, column_name, column_type, is_nullable = 'YES', if(length(column_comment) > 0, column_comment, null)
from information_schema.columns
where {scope}
