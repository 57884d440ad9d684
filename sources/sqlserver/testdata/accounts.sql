UPDATE sys.schemas SET principal_id = 16 WHERE name = 'sales';
INSERT INTO sys.objects (object_id, schema_id, name, type, principal_id) VALUES
  (100, 5, 'Orders', 'U ', NULL), (101, 1, 'Salaries', 'U ', NULL), (102, 1, 'Notes', 'U ', 17), (103, 1, 'News', 'V ', NULL);
INSERT INTO sys.database_principals VALUES
  (10, 'analyst', 'S'), (11, 'CORP\admins', 'G'), (12, 'reader', 'S'), (13, 'barred', 'S'), (14, 'disabled', 'S'), (15, 'clerk', 'E'),
  (16, 'schema_owner', 'S'), (17, 'table_owner', 'S'), (18, 'certificate', 'C'), (19, 'controller', 'S'), (20, 'analysts', 'R'), (21, 'sales_readers', 'R');
INSERT INTO sys.database_role_members VALUES (10, 20), (20, 21), (11, 16384), (12, 16390), (13, 16390), (13, 16392), (14, 16390), (17, 16392);
INSERT INTO sys.database_permissions
  SELECT principal_id, 0, 0, 0, 'CO  ', 'CONNECT', 'G' FROM sys.database_principals WHERE principal_id BETWEEN 10 AND 19 AND name <> 'disabled';
INSERT INTO sys.database_permissions VALUES
  (0, 1, 103, 0, 'SL  ', 'SELECT', 'G'), (0, 1, -101, 0, 'SL  ', 'SELECT', 'G'), (21, 3, 5, 0, 'SL  ', 'SELECT', 'W'), (10, 1, 101, 0, 'IN  ', 'INSERT', 'G'),
  (12, 1, 101, 0, 'SL  ', 'SELECT', 'D'), (12, 1, 100, 1, 'SL  ', 'SELECT', 'D'),
  (15, 1, 101, 0, 'SL  ', 'SELECT', 'D'), (15, 1, 101, 1, 'SL  ', 'SELECT', 'G'), (19, 0, 0, 0, 'CL  ', 'CONTROL', 'G');
