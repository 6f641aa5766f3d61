-- @backfill runs a new query over the retained rows, at their own times, and goes on live.
define stream S (n int);
insert into S values (1), (2);
advance clock by 10 sec;
insert into S values (4);
advance clock by 1 sec;

@backfill from S#window.time(5 sec) select sum(n) as total insert into Sums;
insert into S values (8);
select * from Sums;
--| total
--| 1
--| 3
--| 4
--| 12

-- With no target, a query runs once over the same rows.
from S#window.time(5 sec) select sum(n) as total;
--| total
--| 1
--| 3
--| 4
--| 12
