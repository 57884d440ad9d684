-- After a restore, object and column ids are dealt out a second time. It also starts a recovery fork.
SELECT CONCAT(CAST(r.database_guid AS nvarchar(36)), '/', CAST(r.recovery_fork_guid AS nvarchar(36)))
FROM sys.database_recovery_status r
WHERE r.database_id = DB_ID() AND r.recovery_fork_guid IS NOT NULL
