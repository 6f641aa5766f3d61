-- Offsets, calendar weeks and quarters, and trading hours that pass midnight.
define stream S (ts timestamp);
from S#window.tumble(ts, 1 hour) with (offset = 30 min) select window_start_time() as began, count() as n insert into Hours;
from S#window.tumble(ts, interval '1 week') select window_start_time() as began, count() as n insert into Weeks;
from S#window.tumble(ts, interval '3 months') with (offset = -1 hour)
select window_start_time() as began, window_end_time() as ended insert into Quarters;
from S#window.hop(ts, 4 hour, 2 hour) with (hours = '21:00-02:30')
select window_start_time() as began, window_end_time() as ended, count() as n insert into Nights;

insert into S values ('2024-03-31 22:29:00'), ('2024-03-31 23:00:00'), ('2024-04-01 02:00:00');
flush;
select * from Hours;
--| began               | n
--| 2024-03-31 21:30:00 | 1
--| 2024-03-31 22:30:00 | 1
--| 2024-04-01 01:30:00 | 1
select * from Weeks;
--| began               | n
--| 2024-03-25 00:00:00 | 2
--| 2024-04-01 00:00:00 | 1
select * from Quarters;
--| began               | ended
--| 2023-12-31 23:00:00 | 2024-03-31 23:00:00
--| 2024-03-31 23:00:00 | 2024-06-30 23:00:00
select * from Nights;
--| began               | ended               | n
--| 2024-03-31 21:00:00 | 2024-04-01 01:00:00 | 2
--| 2024-03-31 23:00:00 | 2024-04-01 02:30:00 | 2
--| 2024-04-01 01:00:00 | 2024-04-01 02:30:00 | 1
