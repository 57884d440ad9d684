-- key_column_usage is slow, so it is asked only about tables that have a foreign key.
-- The casts get around collations that differ from view to view, and between versions.
select cast(table_name as binary), cast(index_name as binary), seq_in_index, cast(column_name as binary), null, null, null
from information_schema.statistics
where {scope} and index_name = 'PRIMARY'
union all
select cast(table_name as binary), cast(constraint_name as binary), ordinal_position, cast(column_name as binary),
  referenced_table_schema, referenced_table_name, referenced_column_name
from information_schema.key_column_usage
where {scope} and referenced_table_name is not null
  and cast(table_name as binary) in (select cast(table_name as binary) from information_schema.referential_constraints where constraint_schema = database())
order by 2, 3
