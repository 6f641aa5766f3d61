-- Trades and quotes arrive late and out of order. The watermarks put them in order. The queries
-- price each trade against the quote of its moment, and make bars and a view of the whole market.
@watermark(column = 'ts', delay = '500 ms')
define stream Trades (ts timestamp, sym string, price double, size long);

@watermark(column = 'ts', delay = '500 ms')
define stream Quotes (ts timestamp, sym string, bid double, ask double);

@info(name = 'costs')
from Trades as t asof join Quotes as q on t.sym == q.sym time ts
select t.ts, t.sym, price, size, round(price - (bid + ask) / 2, 3) as cost
insert into Costs;

@info(name = 'bars')
from Trades#window.tumble(ts, 5 sec)
select window_start_time() as bar, sym, first(price) as open, max(price) as high,
       min(price) as low, last(price) as close, sum(size) as volume
group by sym
insert into Bars;

@info(name = 'market')
from Trades cross section by sym time ts trigger every 5 sec with (event_time = true)
select section_time() as ts, count() as symbols, round(avg(price), 2) as mean_price
insert into Market;
