select table_name, ordinal_position, column_name, column_type, is_nullable, column_comment
from information_schema.columns
where {scope}
