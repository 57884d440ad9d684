-- Each query opens every table anew, so one reads both kinds of key.
select table_name, constraint_name, ordinal_position, column_name, referenced_table_schema, referenced_table_name, referenced_column_name
from information_schema.key_column_usage
where {scope} and (constraint_name = 'PRIMARY' or referenced_table_name is not null)
order by constraint_name, ordinal_position
