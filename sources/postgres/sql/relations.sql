select oid, root, nspname, relname, relkind, relnatts from visible
