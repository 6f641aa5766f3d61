-- Sessions in event time: each group's ends by itself, while an older one is still open.
@watermark(column = 'ts')
define stream Clicks (ts timestamp, visitor string);

from Clicks#window.gap(ts, 30 min)
select visitor, window_start_time() as began, window_end_time() as ended, count() as clicks
group by visitor insert into Visits;

insert into Clicks values
  ('2019-12-30 10:00:00', 'bot'), ('2019-12-30 10:05:00', 'ann'), ('2019-12-30 10:10:00', 'ann'),
  ('2019-12-30 10:25:00', 'bot'), ('2019-12-30 10:50:00', 'bot'), ('2019-12-30 11:00:00', 'ann');
select * from Visits;
--| visitor | began               | ended               | clicks
--| ann     | 2019-12-30 10:05:00 | 2019-12-30 10:40:00 | 2

flush;
select * from Visits offset 1;
--| visitor | began               | ended               | clicks
--| bot     | 2019-12-30 10:00:00 | 2019-12-30 11:20:00 | 3
--| ann     | 2019-12-30 11:00:00 | 2019-12-30 11:30:00 | 1
