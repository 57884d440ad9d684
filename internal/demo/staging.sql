-- Runs after warehouse.sql, so that the staging copy has something to be compared by.
alter table customer_value drop column last_order;
alter table fact_orders add column currency char(3) not null default 'EUR';
create index fact_orders_by_day on fact_orders (order_date);
