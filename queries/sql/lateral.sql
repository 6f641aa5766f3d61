-- A lateral item is run for each row to its left.
define stream Orders (id int, customer int, item text, qty int, price double precision);
insert into Orders values
  (1, 1, 'bolt', 10, 0.5), (2, 1, 'nut', 20, 0.25), (3, 2, 'bolt', 5, 0.5), (4, 2, 'gear', null, 12),
  (5, null, 'nut', 7, 0.25), (6, 9, 'gear', 1, 11.5), (7, 1, 'gear', 2, 12);
create table Customers (id int primary key, name text, city text);
insert into Customers values (1, 'Ada', 'Oslo'), (2, 'Bo', 'Rome'), (3, 'Cy', 'Oslo'), (4, 'Di', null);

-- The two largest orders of each customer.
select c.name, top.id, top.qty
from Customers c
left join lateral (select id, qty from Orders where customer = c.id order by qty desc nulls last limit 2) top on true
order by c.name, top.id;
--| name | id   | qty
--| Ada  | 1    | 10
--| Ada  | 2    | 20
--| Bo   | 3    | 5
--| Bo   | 4    | NULL
--| Cy   | NULL | NULL
--| Di   | NULL | NULL

select c.name, s.total from Customers c, lateral (select sum(qty) as total from Orders where customer = c.id) s where s.total is distinct from 5 order by 1;
--| name | total
--| Ada  | 32
--| Cy   | NULL
--| Di   | NULL

-- It also names an intermediate value.
select id, net, net * 1.25 as gross from Orders, lateral (select qty * price as net) n where net > 5 order by id;
--| id | net  | gross
--| 6  | 11.5 | 14.375
--| 7  | 24   | 30

-- Functions are lateral without the word.
select id, n from Orders, generate_series(1, qty) n where qty < 3 order by id, n;
--| id | n
--| 6  | 1
--| 7  | 1
--| 7  | 2
select id, n from Orders left join generate_series(1, qty) n on n > 19 where id <= 4 order by id;
--| id | n
--| 1  | NULL
--| 2  | 20
--| 3  | NULL
--| 4  | NULL

select * from Customers c, (select * from Orders where customer = c.id) o;
--! from-clause
select * from Customers c right join lateral (select c.id) x on true;
--! lateral
