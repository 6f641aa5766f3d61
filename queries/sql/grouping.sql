-- What may be selected from groups.
define stream Orders (id int, customer int, item text, qty int, price double precision);
insert into Orders values
  (1, 1, 'bolt', 10, 0.5), (2, 1, 'nut', 20, 0.25), (3, 2, 'bolt', 5, 0.5), (4, 2, 'gear', null, 12),
  (5, null, 'nut', 7, 0.25), (6, 9, 'gear', 1, 11.5), (7, 1, 'gear', 2, 12);
create table Customers (id int primary key, name text, city text);
insert into Customers values (1, 'Ada', 'Oslo'), (2, 'Bo', 'Rome'), (3, 'Cy', 'Oslo'), (4, 'Di', null);

-- A key is recognised however it is qualified, and within larger expressions.
select upper(o.item) || '!' as what, count(*) from Orders o group by upper(item) order by 1;
--| what  | count
--| BOLT! | 2
--| GEAR! | 3
--| NUT!  | 2
select qty / 10 as tens, sum(price) filter (where item <> 'gear') as small from Orders group by tens order by tens nulls first;
--| tens | small
--| NULL | NULL
--| 0    | 0.75
--| 1    | 0.5
--| 2    | 0.25

-- In group by a column goes before an alias, and in order by an alias before a column.
select -customer as customer, count(*) from Orders group by customer order by customer;
--| customer | count
--| -9       | 1
--| -2       | 2
--| -1       | 3
--| NULL     | 1

-- A primary key stands for its whole row.
select c.id, c.name, count(o.id) from Customers c left join Orders o on o.customer = c.id group by c.id order by c.name;
--| id | name | count
--| 1  | Ada  | 3
--| 2  | Bo   | 2
--| 3  | Cy   | 0
--| 4  | Di   | 0

-- Without keys there is one group, even of no rows.
select count(*), max(qty) from Orders where false;
--| count | max
--| 0     | NULL
select 1 as one from Orders having count(*) > 100;
--| one
select count(*) as n from (select max(qty) from Orders) m;
--| n
--| 1
select item from Orders group by item having item <> 'nut' order by sum(price) desc;
--| item
--| gear
--| bolt

select count(distinct (item, customer)) as pairs from Orders;
--| pairs
--| 7
select (select name from Customers where id = customer) as who, count(*) from Orders
group by (select name from Customers where id = customer) order by 1;
--| who  | count
--| Ada  | 3
--| Bo   | 2
--| NULL | 2

-- A day equals 24 hours as a key too.
select count(*) as spans from (select interval '1 day' as span union select interval '24 hours') s;
--| spans
--| 1

-- PostgreSQL's average of whole numbers and sum of bigints are decimals: ties round up, and division keeps the fraction.
select round(avg(id)) as mean, sum(id) / 4 as of_ints, sum(id::bigint) / 4 as of_bigints from Orders where id < 5;
--| mean | of_ints | of_bigints
--| 3    | 2       | 2.5
with t as (select sum(qty::bigint) as total from Orders) select coalesce(total, 0) / 2 as half, total::bigint / 2 as whole from t;
--| half | whole
--| 22.5 | 22

select count(sum(qty)) from Orders;
--! aggregate
select count(*) from Orders group by 1;
--! not allowed in group by
select item from Orders group by 2;
--! position 2
select city, name from Customers group by city;
--! name
select distinct item from Orders order by qty;
--! must appear in select list
