-- The columns of Oracle's dictionary views that the driver uses, in a database without users' tables.
CREATE TABLE sys.dual AS SELECT 'X' AS dummy;
CREATE TABLE sys.product_component_version AS SELECT '19.22.0.0.0' AS version_full UNION ALL SELECT NULL;
CREATE TABLE sys.session_privs AS SELECT 'CREATE SESSION' AS privilege;
CREATE TABLE sys.all_users (username, oracle_maintained);
CREATE TABLE sys.all_all_tables (owner, table_name, dropped DEFAULT 'NO', nested DEFAULT 'NO', secondary DEFAULT 'N', iot_type);
CREATE TABLE sys.all_views (owner, view_name, text_length, text_vc);
CREATE TABLE sys.all_mviews (owner, mview_name);
CREATE TABLE sys.all_mview_logs (log_owner, log_table);
CREATE TABLE sys.all_external_tables (owner, table_name);
CREATE TABLE sys.all_synonyms (owner, synonym_name, table_owner, table_name, db_link);
CREATE TABLE sys.all_tab_cols (
  internal_column_id INTEGER PRIMARY KEY, owner, table_name, column_name, column_id DEFAULT 1, nullable DEFAULT 'Y', user_generated DEFAULT 'YES',
  data_type DEFAULT 'NUMBER', data_type_owner, data_type_mod, char_used, data_length DEFAULT 22, char_length DEFAULT 0, data_precision, data_scale);
CREATE TABLE sys.all_tab_comments (owner, table_name, comments);
CREATE TABLE sys.all_col_comments (owner, table_name, column_name, comments);
CREATE TABLE sys.all_mview_comments (owner, mview_name, comments);
CREATE TABLE sys.all_constraints (owner, constraint_name, table_name, constraint_type, r_owner, r_constraint_name);
CREATE TABLE sys.all_cons_columns (owner, constraint_name, table_name, column_name, position);
CREATE TABLE sys.all_tab_partitions (table_owner, table_name, partition_name);
CREATE TABLE sys.all_tab_subpartitions (table_owner, table_name, subpartition_name);
CREATE TABLE sys.all_dependencies (owner, name, type, referenced_owner, referenced_name, referenced_type, referenced_link_name);
CREATE TABLE sys.all_tab_privs_recd (owner, privilege, type);

INSERT INTO sys.all_users VALUES ('SYS', 'Y'), ('SYSTEM', 'Y'), ('MDSYS', 'Y'), ('SG_SHOP', 'N'), ('SG_SALES', 'N');
INSERT INTO sys.all_all_tables (owner, table_name) VALUES ('SYS', 'DUAL'), ('SYSTEM', 'HELP'), ('MDSYS', 'SDO_DATUMS');
INSERT INTO sys.all_views VALUES ('SYS', 'ALL_TABLES', 8, 'SELECT 1');
INSERT INTO sys.all_tab_cols (owner, table_name, column_name) SELECT owner, table_name, 'ID' FROM sys.all_all_tables;
INSERT INTO sys.all_synonyms VALUES
  ('PUBLIC', 'DUAL', 'SYS', 'DUAL', NULL), ('PUBLIC', 'ALL_TABLES', 'SYS', 'ALL_TABLES', NULL), ('SG_SHOP', 'MY_TABLES', 'SYS', 'ALL_TABLES', NULL);
INSERT INTO sys.all_tab_privs_recd VALUES ('SYS', 'SELECT', 'TABLE'), ('MDSYS', 'INSERT', 'TABLE');
