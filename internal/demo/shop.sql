create table customers (
  id         integer primary key,
  email      text not null,
  full_name  text not null,
  fax        text,
  country    char(2) not null,
  created_at timestamp not null default current_timestamp
);
create table addresses (
  id          integer primary key,
  customer_id integer not null references customers (id) on delete cascade,
  street      text not null,
  city        text not null,
  postal_code varchar(10)
);
create table products (
  id          integer primary key,
  sku         varchar(32) not null,
  name        text not null,
  category    text,
  price_cents integer not null
);
create table orders (
  id          integer primary key,
  customer_id integer not null references customers (id),
  address_id  integer references addresses (id) on delete set null,
  status      varchar(16) not null,
  total_cents integer not null,
  placed_at   timestamp not null default current_timestamp
);
create table order_items (
  order_id    integer not null references orders (id) on delete cascade,
  product_id  integer not null references products (id),
  quantity    integer not null default 1,
  price_cents integer not null,
  line_cents  integer generated always as (quantity * price_cents),
  primary key (order_id, product_id),
  constraint at_least_one check (quantity > 0)
);
create table payments (
  id           integer primary key,
  order_id     integer not null references orders (id),
  method       varchar(16) not null,
  amount_cents integer not null,
  paid_at      timestamp,
  constraint positive_amount check (amount_cents > 0)
);
create view unpaid_orders as
  select o.id, c.email, o.total_cents
  from orders o join customers c on c.id = o.customer_id
  where o.status = 'unpaid';
create unique index products_sku on products (sku);
create index orders_by_customer on orders (customer_id, placed_at desc);
create index payments_pending on payments (order_id) where paid_at is null;
create trigger settle_order after insert on payments when new.paid_at is not null
begin
  update orders set status = 'paid'
  where id = new.order_id and total_cents <= (select sum(amount_cents) from payments where order_id = new.order_id);
end;

-- Rows, so that the engine's statistics have sizes.
create temporary table numbers as
  with recursive up (n) as (select 1 union all select n + 1 from up where n < 2400) select n from up;
insert into customers (email, full_name, country) select n || '@example.com', 'Customer ' || n, 'PT' from numbers where n <= 800;
insert into addresses (customer_id, street, city) select id, 'Street ' || id, 'Lisbon' from customers;
insert into products (sku, name, price_cents) select 'P' || n, 'Product ' || n, 100 * n from numbers where n <= 60;
insert into orders (customer_id, status, total_cents) select 1 + n % 800, 'unpaid', 100 from numbers;
insert into order_items (order_id, product_id, price_cents) select id, 1, 100 from orders;
insert into payments (order_id, method, amount_cents) select id, 'card', 100 from orders where id <= 2100;
analyze;
