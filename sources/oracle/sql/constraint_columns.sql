SELECT c.owner, c.constraint_name, c.table_name, c.column_name
FROM sys.all_cons_columns c
WHERE c.position IS NOT NULL AND c.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')
  /* selected: c.owner, c.constraint_name */
ORDER BY c.position
