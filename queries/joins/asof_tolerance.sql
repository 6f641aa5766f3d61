-- A match that is hours old is no match. Without a time column, age is that on the clock.
define stream L (ts long, sym string, n int);
define stream R (ts long, sym string, val double);
from L asof join R on L.sym == R.sym time ts with (tolerance = 1 min) select n, val insert into ByTime;
from L asof join R on L.sym == R.sym with (tolerance = 1 min) select n, val insert into ByClock;

insert into R values (0, 'A', 1.0);
advance clock by 1 min;
insert into L values (60000, 'A', 1), (60001, 'A', 2);
advance clock by 1 ms;
insert into L values (7200000, 'A', 3);
flush;
select * from ByTime;
--| n | val
--| 1 | 1
--| 2 | NULL
--| 3 | NULL

select * from ByClock;
--| n | val
--| 1 | 1
--| 2 | 1
--| 3 | NULL
