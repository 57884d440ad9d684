-- A key_ordinal of 0 marks a partitioning column that is no part of the key.
SELECT i.object_id, c.name
FROM sys.indexes i
JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id
JOIN sys.objects o ON o.object_id = i.object_id
JOIN sys.schemas s ON s.schema_id = o.schema_id
WHERE i.is_primary_key = 1 AND k.key_ordinal > 0 /* selected: s.name, o.name */
ORDER BY i.object_id, k.key_ordinal
