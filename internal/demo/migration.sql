-- Runs after the first pull, so that the shop has a history, and a mapping that it breaks.
alter table customers drop column fax;
alter table orders add column coupon_code varchar(20);
create table refunds (
  id           integer primary key,
  payment_id   integer not null references payments (id),
  amount_cents integer not null,
  reason       text
);
