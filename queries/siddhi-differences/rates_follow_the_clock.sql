-- first every 1 events passes every row, a snapshot misses no expiry, and ticks follow the engine's clock.
define stream S (n int);
define trigger Tick at every 1 sec;
from S select n output first every 1 events insert into Firsts;
from S#window.time(1500 ms) select sum(n) as total output snapshot every 1 sec insert into Snapshots;
insert into S values (1);
advance clock by 900 ms;
insert into S values (2);
advance clock by 2200 ms;
select (select count(*) from Firsts) as firsts, (select count(*) from Tick) as ticks;
--| firsts | ticks
--| 2      | 3
select * from Snapshots;
--| total
--| 3
--| 2
