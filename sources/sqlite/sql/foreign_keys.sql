-- "to" is null where the key refers to its target's primary key.
select t.value, k.id, k."from", k."table", coalesce(k."to", '')
from temp.json_each(?) t
join temp.pragma_foreign_key_list(t.value, 'main') k
order by t.key, k.id desc, k.seq
