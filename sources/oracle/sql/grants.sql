SELECT 'OBJECT', t.grantee, t.owner, t.table_name
FROM sys.dba_tab_privs t
WHERE t.privilege IN ('SELECT', 'READ') AND t.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')
UNION ALL
SELECT 'ROLE', r.grantee, NULL, r.granted_role FROM sys.dba_role_privs r
UNION ALL
SELECT 'SYSTEM', s.grantee, NULL, s.privilege
FROM sys.dba_sys_privs s
WHERE s.privilege IN ('SELECT ANY TABLE', 'READ ANY TABLE', 'GRANT ANY PRIVILEGE')
