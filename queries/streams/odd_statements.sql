-- Odd statements give a result or a clear error.
define stream S (ts long, k string);
from S#window.length(0) select count() as n insert into Empty;
from S#window.time(0) select count() as n insert into Instant;
from S select k limit 0 insert into Never;
from S#window.tumble(ts, 0) select count() as n insert into Bad;
--!
from S let n = count() over (every 0 rows) insert into Bad;
--!

-- Null is one group, and joins with nothing.
from S select k, count() as n group by k insert into Groups;
from S as a snapshot join S as b on a.k == b.k select a.ts insert into Pairs;
insert into S values (1, null), (2, null);
select * from Groups;
--| k    | n
--| NULL | 1
--| NULL | 2
select (select count(*) from Pairs) as pairs, (select count(*) from Never) as never, (select count(*) from Instant) as instant;
--| pairs | never | instant
--| 0     | 0     | 2
select distinct reason from freshet.rejected;
--| reason
--| null key
select * from S limit 0;
--| ts | k

-- A table that only grows is marked.
define table Kept (ts long, k string);
from S insert into Kept;
select operator from freshet.operators where unbounded like 'table Kept keeps every row%';
--| operator
--| insert

-- A time beyond 73,000 years fits no window, and a schedule with no next time never fires.
define stream Far (ts long);
from Far#window.tumble(ts, 1 sec) select count() as n insert into Counts;
insert into Far values (9223372036854775807);
select reason from freshet.rejected where stream = 'Far';
--| reason
--| failed
define trigger Leap at '0 0 0 30 2 ?';
advance clock by 2000 days;
select count(*) as fired from Leap;
--| fired
--| 0
