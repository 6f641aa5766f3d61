-- Subtotals with rollup, cube and grouping sets.
define stream Orders (id int, customer int, item text, qty int, price double precision);
insert into Orders values
  (1, 1, 'bolt', 10, 0.5), (2, 1, 'nut', 20, 0.25), (3, 2, 'bolt', 5, 0.5), (4, 2, 'gear', null, 12),
  (5, null, 'nut', 7, 0.25), (6, 9, 'gear', 1, 11.5), (7, 1, 'gear', 2, 12);

-- Grouping() tells the null of a subtotal from a null key.
select item, customer, sum(qty), grouping(item, customer) as level from Orders group by rollup (item, customer) order by level, 1, 2;
--| item | customer | sum  | level
--| bolt | 1        | 10   | 0
--| bolt | 2        | 5    | 0
--| gear | 1        | 2    | 0
--| gear | 2        | NULL | 0
--| gear | 9        | 1    | 0
--| nut  | 1        | 20   | 0
--| nut  | NULL     | 7    | 0
--| bolt | NULL     | 15   | 1
--| gear | NULL     | 3    | 1
--| nut  | NULL     | 27   | 1
--| NULL | NULL     | 45   | 3
select item, qty > 5 as large, count(*) from Orders where qty is not null group by cube (1, large) order by 1, 2;
--| item | large | count
--| bolt | f     | 1
--| bolt | t     | 1
--| bolt | NULL  | 2
--| gear | f     | 2
--| gear | NULL  | 2
--| nut  | t     | 2
--| nut  | NULL  | 2
--| NULL | f     | 3
--| NULL | t     | 3
--| NULL | NULL  | 6
select upper(item) as what, max(price) from Orders group by grouping sets ((item), ()) having count(*) > 2 order by 1;
--| what | max
--| GEAR | 12
--| NULL | 12

-- Several entries multiply.
select item, customer, count(*) from Orders where customer < 3 group by item, grouping sets (customer, ()) order by 1, 2;
--| item | customer | count
--| bolt | 1        | 1
--| bolt | 2        | 1
--| bolt | NULL     | 2
--| gear | 1        | 1
--| gear | 2        | 1
--| gear | NULL     | 2
--| nut  | 1        | 1
--| nut  | NULL     | 1

-- A condition on a key sees the nulls of the subtotals.
select * from (select item, count(item) as n from Orders group by rollup (item)) t where item is null;
--| item | n
--| NULL | 7

-- The grand total is there even without rows.
select item, count(*) from Orders where false group by rollup (item);
--| item | count
--| NULL | 0

select grouping(qty) from Orders group by rollup (item);
--! must be keys
select qty from Orders group by cube (item);
--! must appear
