-- Model-labelled. The tables are orders (id, who, total, state), people (id, name, boss) and log (what, amount).

create or replace procedure p(p_id in orders.id%type, n out nocopy varchar2) authid definer is t number := 0; begin
select o.total, q.name into t, n from orders o, people q where q.id(+) = o.who and o.id = p_id and o.state = q'[it's secret]' for update nowait;
insert into log values (n, t); dbms_output.put_line('secret' || $$plsql_unit);
exception when no_data_found or too_many_rows then raise_application_error(-20000, 'secret'); end p;
=> log.amount log.what orders.id orders.state orders.total orders.who people.id people.name orders.total>log.amount people.name>log.what

create trigger t before insert or update of state on orders referencing new as n for each row when (n.who is not null) begin
if inserting then :n.id := ids.nextval; elsif :old.total <> :n.total then insert into log l (l.amount) values (:old.total); end if; end;
=> ids log.amount orders.id orders.state orders.total orders.who orders.total>log.amount

create trigger t after update on orders for each row begin :new.gone := 1; end;
=> orders (orders has no column gone)

create trigger t for update on orders compound trigger n number; before each row is begin n := :new.total; end before each row;
after statement is begin delete log where amount = n; end after statement; end t;
=> log.amount orders.total

create trigger t after insert on orders for each row call settle(:new.who)
=> orders.who settle

create function f return number is cursor c(m number) is select id, total from orders where who = m for update of state; r c%rowtype; begin
open c(1); loop fetch c into r; exit when c%notfound; insert into log (amount) values (r.total); update orders o set o.state = 1 where current of c; end loop; close c;
for x in (select name from people) loop insert into log (what) values (x.name); end loop;
for i in reverse 1..sql%rowcount loop null; end loop; return case when r.id > 0 then tax(r.id) else today end; end;
=> log.amount log.what orders.id orders.state orders.total orders.who people.name tax today orders.total>log.amount people.name>log.what

create procedure p is r people%rowtype; begin r.boss := 1; r.gone := 2; end;
=> people.boss (there is no column gone)

create procedure p is type list is table of orders%rowtype index by pls_integer; l list; type pair is record (a people.name%type, b number); x pair; begin
select * bulk collect into l from orders; select boss, 1 into x from people;
forall i in l.first..l.last insert into log (amount) values (l(i).total); if l.exists(1) and x.b > 0 then l.delete; end if; end;
=> log.amount orders.total people.boss people.name orders.total>log.amount

create package billing as rate constant number := 1; cursor open_ones return orders%rowtype; function owed(w number) return number; end;
create package body billing as cursor open_ones return orders%rowtype is select * from orders;
procedure note(t varchar2) is pragma autonomous_transaction; begin insert into log (what) values (t); commit; end;
function owed(w number) return number is s number; begin note('secret'); select sum(boss) * rate * billing.rate into s from people where id = owed.w; return s; end owed;
begin null; end billing;
=> log.what orders people.boss people.id

create procedure p is n number; begin billing.run(a => 1); update shop.orders set total = billing.rate * tax(total), id = ids.nextval where state = today returning who into n; end;
=> billing ids orders.id orders.state orders.total orders.who tax today orders.total>orders.total

create procedure p is begin merge into people p using orders o on (p.id = o.who)
when matched then update set p.name = o.state where o.total > 0 delete where p.boss is null when not matched then insert (p.id) values (o.id) where o.id > 0; end;
=> orders.id orders.state orders.total orders.who people.boss people.id people.name orders.id>people.id orders.state>people.name

create procedure p(c out sys_refcursor) is begin open c for select name from people start with boss is null connect by nocycle prior id = boss order siblings by 1; end;
=> people.boss people.id people.name

create procedure p is s varchar2(99) := 'select total from ' || 'orders where state = ''secret'' and id = :1'; t number; begin
execute immediate s into t using 1; insert into log (amount) values (t); execute immediate 'begin update people set name = :n; end;' using 'secret';
execute immediate 'truncate table log'; end;
=> log.amount orders.id orders.state orders.total people.name orders.total>log.amount

create procedure p(w varchar2) is begin execute immediate 'select total from orders where secret = ' || w; end;
=> orders.total? unfollowed

create procedure p is begin <<outer>> declare n number; begin $if dbms_db_version.version > 11 $then select total into n from orders; $else null; $end
case n when 1 then delete from log; else insert all into people (name) values (1) select 1 from dual; end case; end outer; end;
=> log orders.total people.name

create procedure p is begin if 1 = 1 then select total into x from orders; end;
=> orders.total? unfollowed

create procedure p is length number; type row_t is record (a number, b number); r row_t; begin
select length(name), p.boss.street, p.id.norm(1) into length, length, length from people p; select * into r from log; end;
=> log.amount log.what people.boss people.id people.name

create function f(d in date default sysdate) return varchar2 deterministic is l_list billing.list_t; v varchar2(9); e exception; pragma exception_init(e, -1); begin
with t as (select who, sum(total) s from orders where trunc(sysdate) - interval '1' day < d group by who having count(*) > 1)
select listagg(nvl(name, 'secret'), ',') within group (order by s) into v from t join people on id = who where rownum = 1 and id in (select column_value from table(l_list));
while v is null loop begin update log set (what, amount) = (select v, 1 from dual); exception when e then goto done; end; end loop; <<done>> return v; end f;
=> log.amount log.what orders.total orders.who people.id people.name people.name>log.what
