SELECT k.parent_object_id, k.constraint_object_id, c.name, ts.name, t.name, tc.name
FROM sys.foreign_key_columns k
JOIN sys.objects o ON o.object_id = k.parent_object_id
JOIN sys.schemas s ON s.schema_id = o.schema_id
JOIN sys.columns c ON c.object_id = k.parent_object_id AND c.column_id = k.parent_column_id
JOIN sys.objects t ON t.object_id = k.referenced_object_id
JOIN sys.schemas ts ON ts.schema_id = t.schema_id
JOIN sys.columns tc ON tc.object_id = k.referenced_object_id AND tc.column_id = k.referenced_column_id
WHERE t.is_ms_shipped = 0 /* selected: s.name, o.name */
ORDER BY k.constraint_object_id, k.constraint_column_id
