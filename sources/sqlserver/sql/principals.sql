-- Users and groups can sign in. Roles, certificates and keys cannot.
SELECT p.principal_id, p.name, CASE WHEN p.type IN ('S', 'U', 'G', 'E', 'X') THEN 1 ELSE 0 END
FROM sys.database_principals p
WHERE p.name NOT IN ('sys', 'INFORMATION_SCHEMA')
