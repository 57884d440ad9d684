-- Not sys.partitions, which counts rows and so waits for loads and rebuilds. A destination beyond
-- the fanout is the NEXT USED filegroup. Boundary values are data, and are never read.
SELECT i.object_id, d.destination_id
FROM sys.indexes i
JOIN sys.partition_schemes ps ON ps.data_space_id = i.data_space_id
JOIN sys.partition_functions f ON f.function_id = ps.function_id
JOIN sys.destination_data_spaces d ON d.partition_scheme_id = ps.data_space_id AND d.destination_id <= f.fanout
JOIN sys.objects o ON o.object_id = i.object_id
JOIN sys.schemas s ON s.schema_id = o.schema_id
WHERE i.index_id IN (0, 1) /* selected: s.name, o.name */
ORDER BY i.object_id, d.destination_id
