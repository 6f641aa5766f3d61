-- Arithmetic on decimal literals is exact, as in TPC-H's query 6. The columns stay doubles.
-- Expected values: PostgreSQL 15.
create table Items (id int, discount double precision);
insert into Items values (1, 0.04), (2, 0.05), (3, 0.06), (4, 0.07), (5, 0.08);

select id from Items where discount between 0.05 and 0.07 order by id;
--| id
--| 2
--| 3
--| 4

select id from Items where discount between 0.06 - 0.01 and 0.06 + 0.01 order by id;
--| id
--| 2
--| 3
--| 4

select 0.1 + 0.2 = 0.3 as same, floor(4.35 * 100) as cents, ceil(1.1 * 100) as percent;
--| same | cents | percent
--| true | 435   | 110
