-- Ask the catalog itself: in a contained database, names do not follow the database's collation.
SELECT DB_NAME(),
       CASE WHEN EXISTS (SELECT 1 FROM sys.schemas s WHERE s.schema_id = 1 AND s.name = 'DBO') THEN 1 ELSE 0 END
