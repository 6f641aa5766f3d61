-- Gates with waiting rows, clocks of their own with timers and queues, and the windows that came with them.
@watermark(column = 'sent', delay = '1 sec', idle = '1 min') define stream Timed (sent timestamp, sym string, qty int);
@watermark(column = 'sent', delay = '3 sec') define stream Lagging (sent timestamp, sym string, qty int);
from Trades select sent, sym, qty insert into Timed;
from Trades[flag] select sent, sym, qty insert into Lagging;
from Timed#window.time(2 sec) select sym, sum(qty) as total group by sym insert all events into Sliding;
from Timed as t asof join Lagging as l on t.sym == l.sym time sent select t.sent, t.sym, l.qty insert into Joined;
from Joined#window.tumble(sent, 2 sec) with (offset = 500 ms) select window_start_time() as began, sum(qty) as total insert into Bars;
from Timed#window.gap(sent, 700 ms) select sym, window_start_time() as began, window_end_time() as ended, qty, count() as held group by sym insert into Sessions;
from Timed#window.tumble(sent, 7 sec) with (hours = '00:00-12:00,12:00-24:00', fill = true) select window_end_time() as ended, count() as held insert into Trading;
from Timed#window.tumble(sent, interval '1 month') select window_start_time() as began, count() as held insert into Months;
