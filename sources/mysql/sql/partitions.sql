select table_name, partition_name
from information_schema.partitions
where {scope} and partition_name is not null and coalesce(subpartition_ordinal_position, 1) = 1
union all
select table_name, subpartition_name
from information_schema.partitions
where {scope} and subpartition_name is not null
order by 2
