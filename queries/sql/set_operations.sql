-- Union, intersect and except, with and without all. Null equals null in them.
create table A (n int);
create table B (n bigint);
insert into A values (1), (1), (1), (2), (3), (null), (null);
insert into B values (1), (3), (3), (4), (null);

select n from A union select n from B order by 1;
--| n
--| 1
--| 2
--| 3
--| 4
--| NULL
select n from A intersect select n from B order by 1;
--| n
--| 1
--| 3
--| NULL
select n from A intersect all select n from A where n < 3 order by 1;
--| n
--| 1
--| 1
--| 1
--| 2
select n from A except select n from B order by 1;
--| n
--| 2
select n from A except all select n from B order by 1;
--| n
--| 1
--| 1
--| 2
--| NULL

-- Intersect binds tighter than the other two.
select 9 as n union select n from A intersect select n from B order by n desc limit 3;
--| n
--| NULL
--| 9
--| 3

-- The sides take their common type, and a quoted literal that of its partner.
select n from A where n = 2 union all select 2.5 union all select '7' order by 1;
--| n
--| 2
--| 2.5
--| 7
select count(*) as n, sum(n) as total from (select n, 'a' as side from A union all select n, 'b' from B) s where side = 'b' or n > 1;
--| n | total
--| 7 | 16
values (2, 'two'), (1.5, null) order by column1;
--| column1 | column2
--| 1.5     | NULL
--| 2       | two

select n from A union select true;
--! cannot be matched
