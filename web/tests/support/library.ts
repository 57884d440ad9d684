/** A small database with one of each kind of object. */
export const library = `
  create type loan_state as enum ('out', 'overdue', 'returned');
  create type address as (street text, city text);
  create domain isbn as text check (length(value) = 13);
  create table members (id int primary key, email text not null unique, home address, loan_count int not null default 0);
  create table books (id int primary key, code isbn, title text not null);
  create table loans (
    id bigint generated always as identity primary key,
    member_id int not null references members on delete cascade,
    book_id int not null references books on delete restrict,
    state loan_state not null default 'out',
    lent_on date not null default current_date,
    due_on date generated always as (lent_on + 21) stored,
    returned_on date,
    constraint in_order check (returned_on >= lent_on));
  comment on table loans is 'One row each time a book leaves the building.';
  create unique index one_loan_a_book on loans (book_id) where returned_on is null;
  create index loans_by_state on loans (state, due_on desc);
  create table visits (member_id int, day date) partition by range (day);
  create table visits_2026 partition of visits for values from ('2026-01-01') to ('2027-01-01');
  create index visits_2026_member on visits_2026 (member_id);

  create function me() returns int language sql stable as $$ select id from members where email = current_user $$;
  create function count_loan() returns trigger language plpgsql as $$
    begin update members set loan_count = loan_count + 1 where id = new.member_id; return new; end $$;
  comment on function count_loan is 'Keeps each member''s count of loans.';
  create procedure give_back(loan bigint) language plpgsql as $$
    begin update loans set returned_on = current_date where id = loan; end $$;
  create function purge(name text) returns void language plpgsql as $$ begin execute 'truncate ' || name; end $$;
  create trigger loan_counted after insert on loans for each row execute function count_loan();
  alter table loans enable row level security;
  create policy own_loans on loans for select using (member_id = me());

  create schema billing;
  comment on schema billing is 'What members owe.';
  create table billing.fines (id int primary key, loan_id bigint references loans on delete set null, cents int);
  create function billing.fine_for(loan bigint) returns int language plpgsql as $$
    begin return (select 10 * (returned_on - due_on) from loans where id = loan); end $$;
  create view late_loans as select id, billing.fine_for(id) as fine from loans;

  insert into members (id, email) select n, n || '@example.com' from generate_series(1, 1200) n;
  analyze;`;
