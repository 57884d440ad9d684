SELECT o.table_owner, o.table_name, o.name
FROM (SELECT p.table_owner, p.table_name, p.partition_name AS name FROM sys.all_tab_partitions p
      UNION ALL
      SELECT s.table_owner, s.table_name, s.subpartition_name FROM sys.all_tab_subpartitions s) o
WHERE o.name IS NOT NULL AND o.table_owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')
  /* selected: o.table_owner, o.table_name */
ORDER BY o.name
