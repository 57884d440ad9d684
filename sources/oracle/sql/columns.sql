SELECT c.owner, c.table_name, c.column_name, c.nullable, c.data_type, c.data_type_owner, c.data_type_mod,
       c.char_used, c.data_length, c.char_length, c.data_precision, c.data_scale
FROM sys.all_tab_cols c
WHERE c.user_generated = 'YES' AND c.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')
  /* selected: c.owner, c.table_name */
ORDER BY c.owner, c.table_name, c.column_id NULLS LAST, c.internal_column_id
