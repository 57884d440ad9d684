CREATE TABLE sys.dba_role_privs (grantee, granted_role);
CREATE TABLE sys.dba_sys_privs (grantee, privilege);
CREATE TABLE sys.dba_tab_privs (grantee, owner, table_name, privilege);

INSERT INTO sys.all_users VALUES ('ANALYST', 'N'), ('AUDITOR', 'N'), ('BOSS', 'N');
INSERT INTO sys.all_all_tables (owner, table_name) VALUES ('SG_SALES', 'ORDERS'), ('SG_SHOP', 'NEWS'), ('SG_SHOP', 'SALARIES');
INSERT INTO sys.dba_role_privs VALUES ('ANALYST', 'ANALYSTS'), ('ANALYSTS', 'SALES_READERS'), ('BOSS', 'DBA'), ('SYSTEM', 'DBA');
INSERT INTO sys.dba_sys_privs VALUES ('DBA', 'SELECT ANY TABLE'), ('AUDITOR', 'READ ANY TABLE'), ('ANALYST', 'CREATE SESSION');
INSERT INTO sys.dba_tab_privs VALUES
  ('SALES_READERS', 'SG_SALES', 'ORDERS', 'READ'), ('PUBLIC', 'SG_SHOP', 'NEWS', 'SELECT'), ('PUBLIC', 'SYS', 'DUAL', 'SELECT'), ('ANALYST', 'SG_SHOP', 'SALARIES', 'INSERT');
