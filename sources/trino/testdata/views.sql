-- One view to a line, over the tables that views_test.go makes. Each is made in the schema shop.
select * from orders
select o.* from orders o join customers c on c.id = o.customer_id where c.tier > 1
select id from (select * from orders) o where total > 0
with orders as (select id, total from orders) select sum(total) s from orders
with a (x, y) as (select id, name from lake.shop.customers), b as (select x from a) select * from b
select id, name from shop.customers union all select id, status from orders
select id from customers except select customer_id from orders intersect select tier from customers
select id, name, total from customers join orders using (id)
select c.name from customers c where exists (select * from orders o where o.customer_id = c.id)
select name, (select max(total) from orders where customer_id = c.id) most from customers c
select name from customers where tier > all (select customer_id from orders)
select addr.city, c.addr.geo.lat from customers c
select c.addr.* from customers c
select o.id, i.sku from orders o cross join unnest(o.items) as i (sku, qty)
select sku, n from orders, unnest(items) with ordinality u (sku, qty, n)
select k, v from customers left join unnest(tags) t (k, v) on true
select transform(items, id -> id.qty * total) amounts from orders
select reduce(items, 0, (status, i) -> status + i.qty, s -> s) n, filter(items, x -> x.sku = note) f from orders
select tags['a'] a, element_at(tags, name) b from customers
select items[1].sku first_sku, cast(row(id, total) as row(note bigint, status double)) r from orders
select json_extract_scalar(note, '$.total') t, try_cast(status as integer) s, try(1 / id) r from orders
select json_value(note, 'lax $.a' returning integer) a, json_object('k' value status) o, json_exists(note, 'lax $.b' passing id as "n") e from orders
select date_trunc('day', at) d, extract(year from at) y, at + interval '1' day n, at at time zone 'UTC' z from orders
select status, count(*) filter (where total > 1) n, array_agg(id order by at) ids from orders group by 1 having max(customer_id) > 0
select status, customer_id, grouping(status, customer_id) g, sum(total) s from orders group by grouping sets ((status), (customer_id)), rollup (note)
select listagg(status, ',' on overflow truncate with count) within group (order by at) l from orders
select id, sum(total) over w s, lag(note) ignore nulls over (order by at) p from orders window w as (partition by status order by at rows between 1 preceding and current row)
select distinct status from orders order by status offset 1 fetch first 2 rows with ties
select total as id from orders order by id limit 3
select c.name, l.total from customers c, lateral (select total from orders where customer_id = c.id) l
select v.label, o.id from (values (1, 'a')) v (id, label) join orders o on o.customer_id = v.id
select id from orders tablesample bernoulli (50) where status like 'a\_%' escape '\' and note is distinct from 'x'
select case when total between 1 and 2 then trim(both 'x' from status) else substring(note from 2 for 3) end c, if(id > 0, 1, 0) i, position('a' in note) p from orders
select "Full Name" "The Name", U&'\00e9' || name n, x'ab' b, decimal '1.5' d, current_user u from customers
with recursive r (id, n) as (select id, 1 from customers union all select id, n + 1 from r where n < 2) select * from r
select customer_id, top from orders match_recognize (partition by customer_id order by at measures last(up.total) as top pattern (a up+) define up as total > prev(total))
select * from table(exclude_columns(input => table(customers), columns => descriptor(name, tags, addr)))
table customers
select "$path" p, id from orders
