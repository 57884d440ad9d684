-- State R is a column's exception from a grant on its table.
SELECT p.grantee_principal_id, p.class, p.major_id, p.permission_name,
       CASE WHEN p.minor_id > 0 THEN 1 ELSE 0 END, CASE WHEN p.state = 'D' THEN 1 ELSE 0 END
FROM sys.database_permissions p
WHERE p.class IN (0, 1, 3) AND p.major_id >= 0 AND p.type IN ('CO', 'SL', 'CL') AND p.state IN ('G', 'W', 'D')
