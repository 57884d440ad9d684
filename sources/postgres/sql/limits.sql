-- These end the server's work when we have gone, as closing the socket alone does not. The check
-- for a closed socket came with PostgreSQL 14, and cannot be turned on in every operating system.
-- The search path is still the account's here, so every name is qualified.
select pg_catalog.set_config('statement_timeout', $1, true),
  pg_catalog.set_config('idle_in_transaction_session_timeout', $1, true),
  case when pg_catalog.current_setting('client_connection_check_interval', true) is not null
    and pg_catalog.texticlike(pg_catalog.version(), '%linux%')
  then pg_catalog.set_config('client_connection_check_interval', '250', true) end
