SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N'
