-- Trades and quotes arrive late and out of order. These queries put them in order, price
-- each trade against the quote of its moment, and make bars and a view of the whole market.
define stream Trades (ts timestamp, sym string, price double, size long);
define stream Quotes (ts timestamp, sym string, bid double, ask double);

@info(name = 'order_trades')
from Trades#reorder:bounded(ts, 500 ms) insert into Ordered;

@info(name = 'costs')
from Ordered as t asof join Quotes#reorder:bounded(ts, 500 ms) as q
  on t.sym == q.sym time ts with (sort_by_time = true)
select t.ts, t.sym, price, size, round(price - (bid + ask) / 2, 3) as cost
insert into Costs;

@info(name = 'bars')
from Ordered#window.tumble(ts, 5 sec)
select window_start_time() as bar, sym, first(price) as open, max(price) as high,
       min(price) as low, last(price) as close, sum(size) as volume
group by sym
insert into Bars;

@info(name = 'market')
from Ordered cross section by sym time ts trigger every 5 sec with (event_time = true)
select section_time() as ts, count() as symbols, round(avg(price), 2) as mean_price
insert into Market;
