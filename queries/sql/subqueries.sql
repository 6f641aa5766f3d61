-- Subqueries as values: scalar, exists, in, any, all and array.
define stream Orders (id int, customer int, item text, qty int, price double precision);
insert into Orders values
  (1, 1, 'bolt', 10, 0.5), (2, 1, 'nut', 20, 0.25), (3, 2, 'bolt', 5, 0.5), (4, 2, 'gear', null, 12),
  (5, null, 'nut', 7, 0.25), (6, 9, 'gear', 1, 11.5), (7, 1, 'gear', 2, 12);
create table Customers (id int primary key, name text, city text);
insert into Customers values (1, 'Ada', 'Oslo'), (2, 'Bo', 'Rome'), (3, 'Cy', 'Oslo'), (4, 'Di', null);

select name,
       (select count(*) from Orders where customer = c.id) as orders,
       (select item from Orders where customer = c.id order by id desc limit 1) as latest,
       array(select distinct item from Orders where customer = c.id order by 1) as items
from Customers c order by name;
--| name | orders | latest | items
--| Ada  | 3      | gear   | {bolt,gear,nut}
--| Bo   | 2      | gear   | {bolt,gear}
--| Cy   | 0      | NULL   | {}
--| Di   | 0      | NULL   | {}

-- An inner query sees every level around it.
select name from Customers c
where exists (select 1 from Orders o where o.customer = c.id
              and o.qty > (select min(qty) from Orders p where p.item = o.item and p.customer <> c.id))
order by name;
--| name
--| Ada

select id, (select sum(qty) from Orders p where p.id <= o.id) as running from Orders o order by id;
--| id | running
--| 1  | 10
--| 2  | 30
--| 3  | 35
--| 4  | 35
--| 5  | 42
--| 6  | 43
--| 7  | 45

-- In is null if only a null keeps a row from matching.
select id, id in (select customer from Orders) as any_order,
       id in (select customer from Orders where customer is not null) as known,
       id not in (select customer from Orders where item = 'none') as never,
       10 in (select qty from Orders where customer = c.id) as ten
from Customers c order by id;
--| id | any_order | known | never | ten
--| 1  | t         | t     | t     | t
--| 2  | t         | t     | t     | NULL
--| 3  | NULL      | f     | t     | f
--| 4  | NULL      | f     | t     | f
select a, b, (a, b) in (select customer, qty from Orders) as found
from (values (1, 10), (1, 11), (2, 6), (3, 7), (null, 20), (null, 99), (3, null), (3, 3)) v (a, b) order by a, b;
--| a    | b    | found
--| 1    | 10   | t
--| 1    | 11   | f
--| 2    | 6    | NULL
--| 3    | 3    | f
--| 3    | 7    | NULL
--| 3    | NULL | NULL
--| NULL | 20   | NULL
--| NULL | 99   | NULL

select id, qty >= all (select qty from Orders where customer = o.customer) as largest,
       qty < any (select qty from Orders where item = o.item) as beaten,
       item = all (select item from Orders where price = o.price) as alike,
       item like any (select left(name, 0) || 'b%' from Customers) as b
from Orders o order by id;
--| id | largest | beaten | alike | b
--| 1  | f       | f      | t     | t
--| 2  | t       | f      | t     | f
--| 3  | NULL    | t      | t     | t
--| 4  | NULL    | NULL   | t     | f
--| 5  | t       | t      | t     | f
--| 6  | t       | t      | t     | f
--| 7  | f       | NULL   | t     | f

-- A subquery runs only for the rows that reach it.
select name, case when id = 3 then (select item from Orders where customer = c.id) else '-' end as item from Customers c order by id;
--| name | item
--| Ada  | -
--| Bo   | -
--| Cy   | NULL
--| Di   | -

-- An aggregate of outer columns belongs to the outer query.
select customer from Orders o group by customer having exists (select 1 from Customers c where c.id = min(o.id)) order by 1;
--| customer
--| 1
--| 2

select (select id, name from Customers);
--! only one column
select 1 in (select id, name from Customers);
--! too many columns
select item, (select name from Customers where id = customer) from Orders group by item;
--! customer
