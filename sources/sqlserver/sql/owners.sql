SELECT o.object_id, o.schema_id, COALESCE(o.principal_id, s.principal_id), s.principal_id
FROM sys.objects o
JOIN sys.schemas s ON s.schema_id = o.schema_id
WHERE o.type IN ('U', 'V', 'ET')
