-- The asof and window joins, alone and in a partition.
{{range $name, $join := pairs
  "Asof" "asof join Quotes on sym == symbol time ts, quoted"
  "AsofLate" "asof join Quotes on sym == symbol time sent, quoted with (tolerance = 900 ms)"
  "AsofDelayed" "asof join Quotes on sym == symbol time ts, quoted with (delayed_time = 600 ms)"
  "AsofSorted" "asof join Quotes on sym == symbol time ts, quoted with (sort_by_time = true)"
  "AsofTTL" "asof join Quotes on sym == symbol and qty == lots time ts, quoted with (ttl = 2 sec)"
  "AsofKeyless" "asof join Quotes time ts, quoted"
  "AsofByClock" "asof join Quotes on sym == symbol with (tolerance = 900 ms)"
  "Pairs" "window join Quotes on sym == symbol time ts, quoted between -900 ms and 600 ms"}}
from Trades {{$join}} select n, note, tags, bid, venue insert into {{$name}};
partition with (sym of Trades, symbol of Quotes) begin
  from Trades {{$join}} select n, lots insert into {{$name}}BySym;
end;
{{end}}
{{range $name, $window := pairs
  "Between" "time ts, quoted between -1500 ms and 500 ms"
  "Ahead" "time ts, quoted between 200 ms and 1500 ms with (max_delayed_time = 300 ms, timeout_trigger = true)"
  "Sorted" "time ts, quoted between -1500 ms and 0 ms with (sort_by_time = true)"
  "Since" "time ts, quoted since previous"
  "SinceClosed" "time sent, quoted since previous with (closed = 'right', ttl = 3 sec)"
  "Clock" "between -1200 ms and 500 ms"
  "ClockSince" "since previous"}}
from Trades window join Quotes on sym == symbol {{$window}} select n, sum(lots) as lots, max(bid) as best, to_array(venue) as venues insert into {{$name}};
{{end}}
from Trades window join Quotes on sym == symbol time ts, quoted between -2 sec and 0 sec where lots > qty select n, sum(lots * qty) as total insert into PerPair;
from Trades window join Quotes on sym == symbol time ts, quoted between -2 sec and 0 sec select n, venue, sum(lots) as lots group by venue order by lots limit 2 insert into Grouped;
from Trades as a asof join Trades[flag] as b on a.sym == b.sym time ts select a.n as x, b.n as y, b.note insert into SelfAsof;
from Trades as a window join Trades as b on a.sym == b.sym time ts between -2 sec and 1 sec select a.n, sum(b.qty) as total insert into SelfWindow;
from Trades#reorder:bounded(sent, 800 ms) asof join Quotes[lots > 2]#reorder:kslack(quoted) on sym == symbol time sent, quoted where bid > 20 insert into WholeRows;
@purge(idle.period = '800 ms') from Trades asof join Quotes on qty == lots time ts, quoted select n, bid insert into PurgedAsof;
@purge(idle.period = '800 ms') from Trades window join Quotes on qty == lots time ts, quoted since previous select n, count(bid) as quotes insert into PurgedWindow;
