SELECT o.owner, o.table_name, o.column_name, o.comments
FROM (SELECT c.owner, c.table_name, c.column_name, c.comments FROM sys.all_col_comments c
      UNION ALL
      SELECT t.owner, t.table_name, NULL, t.comments FROM sys.all_tab_comments t
      UNION ALL
      SELECT m.owner, m.mview_name, NULL, m.comments FROM sys.all_mview_comments m) o
WHERE o.comments IS NOT NULL AND o.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')
  /* selected: o.owner, o.table_name */
