SELECT s.owner, s.synonym_name, s.table_owner, s.table_name, CASE WHEN s.db_link IS NULL THEN 0 ELSE 1 END
FROM sys.all_synonyms s
WHERE (s.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')
       OR s.owner = 'PUBLIC' AND (s.db_link IS NOT NULL OR s.table_owner = 'PUBLIC'
                                  OR s.table_owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')))
  /* selected: s.owner, s.synonym_name */
