-- Shadow tables are the storage of virtual tables, and SQLite reserves the prefix sqlite_.
-- Here and elsewhere, "temp." keeps a user's table from standing in for a function of the same name.
select name, type
from temp.pragma_table_list
where schema = 'main' and type <> 'shadow' and name not like 'sqlite\_%' escape '\'
