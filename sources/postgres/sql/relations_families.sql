-- pg_partition_tree would lock every partition.
where oid = any (array(
  with recursive family (member) as (
    select unnest($1::oid[])
    union
    select inhrelid from family join pg_inherits on inhparent = member
  )
  select member from family
))
