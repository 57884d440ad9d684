-- Hidden is 1 for a virtual table's own controls; generated columns have 2 and 3.
select t.value, c.name, c.type, c."notnull", c.pk
from temp.json_each(?) t
join temp.pragma_table_xinfo(t.value, 'main') c
where c.hidden <> 1
order by t.key, c.cid
