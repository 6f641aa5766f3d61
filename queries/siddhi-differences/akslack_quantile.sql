-- After a batch, akslack's K is the lateness that most rows stay within. One wild row does not count.
define stream S (ts long, x double);
from S#reorder:akslack(ts, x, 1000) insert into Out;

-- Every other row is 19 behind the one before it, and one is far behind.
insert into S select case when g = 500 then 1 when g % 2 = 0 then 10000 + g - 20 else 10000 + g end, 1.0
  from generate_series(1, 1000) as g;
select k from freshet.operators where k is not null;
--| k
--| 19
