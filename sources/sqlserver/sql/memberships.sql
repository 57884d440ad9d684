SELECT m.member_principal_id, m.role_principal_id
FROM sys.database_role_members m
