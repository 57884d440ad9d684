SELECT v.owner, v.view_name, v.text_length, v.text_vc
FROM sys.all_views v
WHERE v.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')
