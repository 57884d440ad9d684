join unnest($1::text[], $2::text[]) wanted (namespace, name) on nspname = wanted.namespace::name and relname = wanted.name::name
