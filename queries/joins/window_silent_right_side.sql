-- The wait for a silent right side can be bounded by its other keys, or by the clock.
define stream L (ts long, sym string, n int);
define stream R (ts long, sym string, val double);
from L window join R on L.sym == R.sym time ts since previous with (max_delayed_time = 1 sec)
select n, sum(val) as total insert into ByOthers;
from L window join R on L.sym == R.sym time ts between -1 sec and 0 sec with (timeout_trigger = true)
select n, sum(val) as total insert into ByClock;
from L window join R on L.sym == R.sym time ts between -1 sec and 0 sec with (sort_by_time = true)
select n, sum(val) as total insert into Sorted;

insert into R values (500, 'A', 1.0);
insert into L values (1000, 'A', 1);
insert into R values (1001, 'B', 2.0);
select (select count(*) from ByOthers) as others, (select count(*) from ByClock) as clock, (select count(*) from Sorted) as sorted;
--| others | clock | sorted
--| 0      | 0     | 1

insert into R values (2001, 'B', 2.0);
advance clock by 3 sec;
select * from ByOthers union all select * from ByClock;
--| n | total
--| 1 | 1
--| 1 | 1
