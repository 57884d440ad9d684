create table fact_orders (
  order_id    integer primary key,
  customer_id integer not null,
  country     char(2),
  amount      decimal(12,2) not null,
  order_date  date not null
);
create table daily_revenue (
  day     date not null,
  country char(2) not null,
  revenue decimal(14,2) not null,
  orders  integer not null,
  primary key (day, country)
);
create table customer_value (
  customer_id    integer primary key,
  lifetime_value decimal(14,2) not null,
  last_order     date
);
create view top_countries as
  select country, sum(revenue) as revenue from daily_revenue group by country;
