select table_name, table_type, table_comment, create_options
from information_schema.tables
where {scope}
