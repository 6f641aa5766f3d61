-- tumble and hop with each option, over rows that are out of order.
from Trades#window.tumble(sent, 1 sec) select window_start_time() as began, count() as held, note insert into Ungrouped;
from Trades#window.tumble(sent, 700 ms) with (fill = true) select window_start_time() as began, sym, count() as held, last(price) as close group by sym insert into Filled;
from Trades#window.tumble(ts, 3 sec) with (timeout = 450 ms) select window_end_time() as ended, sym, sum(qty) as total group by sym insert into TimedOut;
from Trades#window.tumble(ts, 1 day) with (zone = 'Europe/Berlin') select window_start_time() as began, sym, tags, sum(qty) as total group by sym insert into Days;
from Trades#window.tumble(n, 9) select window_start_time() as began, flag, sym, doc, sum(qty) as total group by flag, sym insert into ByNumber;
from Trades#window.hop(sent, 2500 ms, 1 sec) select window_start_time() as began, sym, first(price) as open, note group by sym insert into Hops;
from Trades#window.hop(sent, 1 sec, 500 ms) with (fill = true, timeout = 2 sec) select window_start_time() as began, sym, count() as held group by sym insert into FilledHops;
@purge(idle.period = '800 ms')
from Trades#window.tumble(ts, 1 sec) with (fill = true) select window_start_time() as began, qty, count() as held group by qty insert into Purged;
from Trades#reorder:bounded(sent, 1 sec)#window.tumble(sent, 2 sec) select sym, sum(qty) as total group by sym insert into Reordered;
partition with (sym of Trades) begin
  from Trades#window.tumble(sent, 2 sec) select sym, window_start_time() as began, sum(qty) as total insert into TumblingBySym;
  from Trades#window.hop(ts, 3 sec, 1 sec) select sym, flag, sum(qty) as total group by flag insert into HoppingBySym;
end;
