SELECT o.owner, o.name, o.kind
FROM (SELECT t.owner, t.table_name AS name, 'TABLE' AS kind
      FROM sys.all_all_tables t
      WHERE COALESCE(t.dropped, 'NO') = 'NO' AND COALESCE(t.nested, 'NO') = 'NO' AND COALESCE(t.secondary, 'N') = 'N'
        AND COALESCE(t.iot_type, 'IOT') = 'IOT'
      UNION ALL
      SELECT v.owner, v.view_name, 'VIEW' FROM sys.all_views v
      UNION ALL
      SELECT m.owner, m.mview_name, 'MATERIALIZED_VIEW' FROM sys.all_mviews m
      UNION ALL
      SELECT e.owner, e.table_name, 'FOREIGN_TABLE' FROM sys.all_external_tables e
      UNION ALL
      SELECT l.log_owner, l.log_table, 'LOG' FROM sys.all_mview_logs l) o
WHERE o.name IS NOT NULL AND o.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')
  /* selected: o.owner, o.name */
