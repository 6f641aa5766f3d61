-- A timeout ticks from the query's start, and releases everything when the input goes quiet.
define stream S (ts long);
from S#reorder:bounded(ts, 1 hour, 1 sec) select ts, currentTimeMillis() - 1577836800000L as at insert into Out;

advance clock by 2500 ms;
insert into S values (20), (10);
advance clock by 10 sec;
select * from Out;
--| ts | at
--| 10 | 3000
--| 20 | 3000
