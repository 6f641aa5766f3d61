-- Joins by equality: where conditions go, using, natural, and lists of tables.
define stream Orders (id int, customer int, item text, qty int, price double precision);
insert into Orders values
  (1, 1, 'bolt', 10, 0.5), (2, 1, 'nut', 20, 0.25), (3, 2, 'bolt', 5, 0.5), (4, 2, 'gear', null, 12),
  (5, null, 'nut', 7, 0.25), (6, 9, 'gear', 1, 11.5), (7, 1, 'gear', 2, 12);
create table Customers (id int primary key, name text, city text);
insert into Customers values (1, 'Ada', 'Oslo'), (2, 'Bo', 'Rome'), (3, 'Cy', 'Oslo'), (4, 'Di', null);

-- A condition in on decides who is a partner. In where it removes rows.
select c.name, o.id from Customers c left join Orders o on o.customer = c.id and o.qty > 5 order by 1, 2;
--| name | id
--| Ada  | 1
--| Ada  | 2
--| Bo   | NULL
--| Cy   | NULL
--| Di   | NULL
select c.name, o.id from Customers c left join Orders o on o.customer = c.id where o.qty > 5 order by 1, 2;
--| name | id
--| Ada  | 1
--| Ada  | 2
select c.name, o.id from Customers c left join Orders o on o.customer = c.id and c.city = 'Rome' order by 1, 2;
--| name | id
--| Ada  | NULL
--| Bo   | 3
--| Bo   | 4
--| Cy   | NULL
--| Di   | NULL
select c.name, o.id from Customers c right join Orders o on o.customer = c.id and c.city = 'Rome' where o.id > 2 order by 2;
--| name | id
--| Bo   | 3
--| Bo   | 4
--| NULL | 5
--| NULL | 6
--| NULL | 7
select c.name, o.id from Customers c full join Orders o on o.customer = c.id and o.item = 'gear' order by 1, 2;
--| name | id
--| Ada  | 7
--| Bo   | 4
--| Cy   | NULL
--| Di   | NULL
--| NULL | 1
--| NULL | 2
--| NULL | 3
--| NULL | 5
--| NULL | 6
select count(*) as n, count(o.id) as orders from Customers c left join Orders o on false;
--| n | orders
--| 4 | 0

-- Keys may be expressions, and of different number types.
select c.name, o.id from Customers c join Orders o on o.price * 2 = c.id order by 2;
--| name | id
--| Ada  | 1
--| Ada  | 3

-- Tables in a list are joined in the order that their equalities allow.
select a.name, b.name as neighbour, o.item
from Orders o, Customers b, Customers a
where a.id = o.customer and a.city = b.city and a.id <> b.id
order by o.id;
--| name | neighbour | item
--| Ada  | Cy        | bolt
--| Ada  | Cy        | nut
--| Ada  | Cy        | gear

-- The columns of using come first and only once. In a full join they are from either side.
select * from Customers join Orders using (id) where id < 3 order by id;
--| id | name | city | customer | item | qty | price
--| 1  | Ada  | Oslo | 1        | bolt | 10  | 0.5
--| 2  | Bo   | Rome | 1        | nut  | 20  | 0.25
select id, a.id as l, b.id as r from (values (1), (2)) a (id) full join (values (2.0), (3.5)) b (id) using (id) order by id;
--| id  | l    | r
--| 1   | 1    | NULL
--| 2   | 2    | 2
--| 3.5 | NULL | 3.5
select * from (values (1, 'x'), (2, 'y')) a (id, tag) natural right join (values ('y', 2, true), ('z', 2, false)) b (tag, id, ok) order by tag;
--| id | tag | ok
--| 2  | y   | t
--| 2  | z   | f

-- A constant of a subquery is null too where there is no partner.
select c.name, s.seen from Customers c left join (select distinct customer, true as seen from Orders) s on s.customer = c.id order by 1;
--| name | seen
--| Ada  | t
--| Bo   | t
--| Cy   | NULL
--| Di   | NULL

-- So is the row as a whole.
select c.name, count(o) as orders from Customers c left join Orders o on o.customer = c.id group by c.name order by 1;
--| name | orders
--| Ada  | 3
--| Bo   | 2
--| Cy   | 0
--| Di   | 0

-- Ranges are searched, not scanned.
select band.name, count(o.id) as n
from (values ('few', 0, 5), ('some', 5, 15), ('many', 100, 200), ('unknown', null, 3)) band (name, low, high)
left join Orders o on o.qty >= band.low and o.qty < band.high
group by 1 order by 1;
--| name    | n
--| few     | 2
--| many    | 0
--| some    | 3
--| unknown | 0
select o.id, band.name from Orders o left join (values ('few', 0, 5), ('some', 5, 15)) band (name, low, high) on o.qty between band.low and band.high order by 1, 2;
--| id | name
--| 1  | some
--| 2  | NULL
--| 3  | few
--| 3  | some
--| 4  | NULL
--| 5  | some
--| 6  | few
--| 7  | few

select * from Orders join Orders using (id);
--! more than once
select * from Orders join Customers using (city);
--! left table

-- explain (logical) shows the plan as it is bound, and after its rules.
create table Seen (k int primary key, v int);
explain (logical) select v from (select k, v from Seen) s where k = 1;
--| QUERY PLAN
--| '  as bound'
--| '    result: v'
--| '      filter k = 1  -> (k, v, row_id(), eventTimestamp()); key (k)'
--| '        scan Seen  -> (k, v, row_id(), eventTimestamp()); key (k)'
--| '  after the rules'
--| '    result: v'
--| '      filter k = 1  -> (v)'
--| '        scan Seen  -> (k, v); key (k)'
