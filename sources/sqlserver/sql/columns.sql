-- The joins to sys.types are outer: it hides the types on which the account has no right.
SELECT c.object_id, c.column_id, c.name, c.is_nullable, CAST(p.value AS nvarchar(4000)),
       ts.name, t.name, b.name, c.max_length, c.[precision], c.scale
FROM sys.columns c
JOIN sys.objects o ON o.object_id = c.object_id
JOIN sys.schemas s ON s.schema_id = o.schema_id
LEFT JOIN sys.types t ON t.user_type_id = c.user_type_id
LEFT JOIN sys.schemas ts ON ts.schema_id = t.schema_id
LEFT JOIN sys.types b ON b.user_type_id = c.system_type_id
LEFT JOIN sys.extended_properties p ON p.class = 1 AND p.major_id = c.object_id AND p.minor_id = c.column_id AND p.name = 'MS_Description'
WHERE o.type IN ('U', 'V', 'ET') AND o.is_ms_shipped = 0 /* selected: s.name, o.name */
ORDER BY c.object_id, c.column_id
