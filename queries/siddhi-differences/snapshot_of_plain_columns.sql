-- A snapshot of aggregates has one row for each group, with the plain columns of its newest row.
-- Siddhi gives each row of the window, or with group by the oldest of each group.
define stream S (k string, n int);
from S#window.length(3) select n, sum(n) as total output snapshot every 1 sec insert into Whole;
from S#window.length(3) select k, n, sum(n) as total group by k output snapshot every 1 sec insert into Groups;

insert into S values ('a', 1), ('a', 2), ('a', 4), ('b', 8);
advance clock by 1 sec;

select * from Whole;
--| n | total
--| 8 | 14

select * from Groups;
--| k | n | total
--| a | 4 | 6
--| b | 8 | 8
