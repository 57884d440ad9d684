-- A server's own row limit would cut our results short without a word. The driver appends the time
-- limit, without which a query would run on after we have closed the socket.
set session sql_select_limit = 18446744073709551615, sql_big_selects = 1, time_zone = '+00:00', lock_wait_timeout = 2,
