select format_type(oid, modifier)
from unnest($1::oid[], $2::int[]) with ordinality used (oid, modifier, place)
order by place
