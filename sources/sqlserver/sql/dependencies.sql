SELECT d.referencing_id, d.is_schema_bound_reference, d.is_ambiguous, t.type, ts.name, t.name, c.name,
       d.referenced_server_name, d.referenced_database_name, d.referenced_schema_name, d.referenced_entity_name
FROM sys.sql_expression_dependencies d
JOIN sys.objects o ON o.object_id = d.referencing_id
LEFT JOIN sys.objects t ON t.object_id = d.referenced_id
LEFT JOIN sys.schemas ts ON ts.schema_id = t.schema_id
LEFT JOIN sys.columns c ON c.object_id = d.referenced_id AND c.column_id = d.referenced_minor_id
WHERE d.referencing_class = 1 AND d.referenced_class = 1 AND o.type = 'V'
ORDER BY d.referencing_id, d.referenced_entity_name, d.referenced_id, d.referenced_minor_id
