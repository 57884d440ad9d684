SELECT c.owner, c.constraint_name, CASE WHEN c.constraint_type = 'R' THEN 1 ELSE 0 END, c.r_owner, c.r_constraint_name
FROM sys.all_constraints c
WHERE c.constraint_type IN ('P', 'R') AND c.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')
  /* selected: c.owner, c.table_name */
ORDER BY c.owner, c.constraint_name
