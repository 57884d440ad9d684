-- The name of a database in mysql.db is a pattern.
select concat(user, '@', host), '', select_priv = 'Y', super_priv = 'Y'
from mysql.user
where select_priv = 'Y' or insert_priv = 'Y' or update_priv = 'Y' or delete_priv = 'Y' or super_priv = 'Y'
union all
select concat(user, '@', host), '', select_priv = 'Y', grant_priv = 'Y'
from mysql.db
where cast(database() as binary) like cast(db as binary)
union all
select concat(user, '@', host), table_name, find_in_set('Select', concat(table_priv, ',', column_priv)) > 0, false
from mysql.tables_priv
where db = database()
