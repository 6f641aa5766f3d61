-- When the input is idle, time runs on from its highest row, and the last bar closes.
@watermark(column = 'ts', delay = '2 sec', idle = '5 sec')
define stream Trades (ts timestamp, size long);
from Trades#window.tumble(ts, 1 min) select window_start_time() as bar, sum(size) as volume insert into Bars;

insert into Trades values ('2019-12-30 15:59:10', 100), ('2019-12-30 15:59:50', 20);
advance clock by 10 sec;
select count(*) as bars from Bars;
--| bars
--| 0

advance clock by 5 sec;
select * from Bars;
--| bar                 | volume
--| 2019-12-30 15:59:00 | 120
