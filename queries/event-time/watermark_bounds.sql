-- Each time column has a bound of its own. A query that goes by one gets its rows in that order, so none is late.
@watermark(column = 'ts') define stream Clicks (ts long, visitor string);

-- Sessions end in another order than they begin.
from Clicks#window.gap(ts, 10 ms) select window_start_time() as began, visitor group by visitor insert into Visits;
from Visits#window.tumble(began, 20 ms) select window_start_time() as began, count() as visits insert into Counts;

-- One writer is up to 50 ms behind the other.
define stream Mixed (ts long, n long);
from Clicks select ts, 1L as n insert into Mixed;
from Clicks#window.tumble(ts, 50 ms) select window_start_time() as ts, 100 * count() as n insert into Mixed;
from Mixed#window.tumble(ts, 25 ms) select window_start_time() as began, sum(n) as n insert into Sums;

insert into Clicks values (1, 'bot'), (2, 'ann'), (9, 'bot'), (17, 'bot'), (21, 'bob'), (25, 'bot'), (33, 'bot');
select visitor from Visits;
--| visitor
--| ann
--| bob
select (select count(*) from Counts) as counts, (select count(*) from Sums) as sums;
--| counts | sums
--| 0      | 0

insert into Clicks values (51, 'cy');
select * from Counts;
--| began | visits
--| 0     | 2
--| 20    | 1
select * from Sums;
--| began | n
--| 0     | 705
--| 25    | 2

flush;
select * from Sums offset 2;
--| began | n
--| 50    | 101
select count(*) from freshet.rejected;
--| count
--| 0
