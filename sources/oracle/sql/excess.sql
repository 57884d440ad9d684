SELECT 'superuser' FROM sys.dual
WHERE EXISTS (SELECT 1 FROM sys.session_privs p WHERE p.privilege IN ('GRANT ANY PRIVILEGE', 'GRANT ANY ROLE', 'ALTER USER', 'ALTER SYSTEM'))
UNION ALL
SELECT 'create tables' FROM sys.dual
WHERE EXISTS (SELECT 1 FROM sys.session_privs p WHERE p.privilege IN ('CREATE TABLE', 'CREATE ANY TABLE'))
UNION ALL
SELECT 'write access' FROM sys.dual
WHERE EXISTS (SELECT 1 FROM sys.session_privs p
              WHERE p.privilege IN ('INSERT ANY TABLE', 'UPDATE ANY TABLE', 'DELETE ANY TABLE', 'ALTER ANY TABLE', 'DROP ANY TABLE'))
   OR EXISTS (SELECT 1 FROM sys.all_all_tables t WHERE t.owner = SYS_CONTEXT('USERENV', 'SESSION_USER'))
   OR EXISTS (SELECT 1 FROM sys.all_tab_privs_recd g
              WHERE g.privilege IN ('INSERT', 'UPDATE', 'DELETE', 'ALTER')
                AND g.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N'))
UNION ALL
SELECT 'read access to rows' FROM sys.dual
WHERE EXISTS (SELECT 1 FROM sys.session_privs p WHERE p.privilege IN ('SELECT ANY TABLE', 'READ ANY TABLE'))
   OR EXISTS (SELECT 1 FROM sys.all_all_tables t WHERE t.owner = SYS_CONTEXT('USERENV', 'SESSION_USER'))
   OR EXISTS (SELECT 1 FROM sys.all_tab_privs_recd g
              WHERE g.privilege IN ('SELECT', 'READ') AND g.type IN ('TABLE', 'VIEW', 'MATERIALIZED VIEW')
                AND g.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N'))
