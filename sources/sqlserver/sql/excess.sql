WITH visible AS (
    SELECT CONCAT(QUOTENAME(s.name), '.', QUOTENAME(o.name)) AS name
    FROM sys.objects o
    JOIN sys.schemas s ON s.schema_id = o.schema_id
    WHERE o.type IN ('U', 'V') AND o.is_ms_shipped = 0)
SELECT 'superuser' WHERE IS_SRVROLEMEMBER('sysadmin') = 1
UNION ALL
SELECT 'control of the database' WHERE HAS_PERMS_BY_NAME(NULL, 'DATABASE', 'CONTROL') = 1
UNION ALL
SELECT 'create tables' WHERE HAS_PERMS_BY_NAME(NULL, 'DATABASE', 'CREATE TABLE') = 1
UNION ALL
SELECT 'write access'
WHERE EXISTS (SELECT 1 FROM visible v
              WHERE HAS_PERMS_BY_NAME(v.name, 'OBJECT', 'INSERT') = 1 OR HAS_PERMS_BY_NAME(v.name, 'OBJECT', 'UPDATE') = 1
                 OR HAS_PERMS_BY_NAME(v.name, 'OBJECT', 'DELETE') = 1 OR HAS_PERMS_BY_NAME(v.name, 'OBJECT', 'ALTER') = 1)
UNION ALL
SELECT 'read access to rows' WHERE EXISTS (SELECT 1 FROM visible v WHERE HAS_PERMS_BY_NAME(v.name, 'OBJECT', 'SELECT') = 1)
