-- The table covers the whole server. A digest shows a list of values as (...), which no parser takes.
select trim(replace(digest_text, '(...)', '(NULL)'))
from performance_schema.events_statements_summary_by_digest
where cast(schema_name as binary) = cast(database() as binary) and count_star > sum_errors
  and (digest_text like 'INSERT %' or digest_text like 'REPLACE %' or digest_text like 'UPDATE %'
    or digest_text like 'WITH % UPDATE % SET %' or digest_text like 'CREATE % SELECT %')
order by count_star desc, digest_text
limit ?
