SELECT s.name, o.name, o.base_object_name
FROM sys.synonyms o
JOIN sys.schemas s ON s.schema_id = o.schema_id
WHERE o.is_ms_shipped = 0 AND o.base_object_name IS NOT NULL /* selected: s.name, o.name */
