-- With this path no user's object can stand in for the catalog's, and types and views print the
-- same for every account. Compiling a query takes longer than any of ours runs.
select pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true),
  pg_catalog.set_config('quote_all_identifiers', 'off', true),
  pg_catalog.set_config('standard_conforming_strings', 'on', true),
  pg_catalog.set_config('jit', 'off', true),
  pg_catalog.set_config('client_encoding', $1, true)
