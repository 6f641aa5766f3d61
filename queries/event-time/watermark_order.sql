-- Rows enter a stream with a watermark in time order, and one older than the watermark is late.
@watermark(column = 'ts', delay = '2 sec')
define stream Readings (ts timestamp, value int);
from Readings select value insert into Out;

insert into Readings values
  ('2020-01-01 00:00:03', 3), ('2020-01-01 00:00:01.5', 1), ('2020-01-01 00:00:02', 2), ('2020-01-01 00:00:06', 6);
select * from Out;
--| value
--| 1
--| 2
--| 3

insert into Readings values ('2020-01-01 00:00:03.5', 0), ('2020-01-01 00:00:05', 5);
select reason, data ->> 'value' as value from freshet.rejected;
--| reason | value
--| late   | 0

select stream, progress from freshet.watermarks;
--| stream   | progress
--| Readings | 2020-01-01 00:00:04

flush;
select * from Out offset 3;
--| value
--| 5
--| 6
