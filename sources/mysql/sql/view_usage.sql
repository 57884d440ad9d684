select view_name, table_schema, table_name
from information_schema.view_table_usage
where view_schema = ? and table_schema not in ('information_schema', 'mysql', 'performance_schema', 'sys')
order by table_schema, table_name
