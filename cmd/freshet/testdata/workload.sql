-- State of every kind, for the test that kills a server.
-- Each statement of a client is one batch with a number of its own.
define stream Events (client int, batch long, side string, ts long, sym string, price double);
@PrimaryKey('sym') define table Latest (sym string, price double);
insert into Latest values ('none', 0);

from Events#reorder:kslack(ts) insert into Ordered;
from Ordered[side == 'trade'] select ts, sym, price insert into Trades;
from Ordered[side == 'quote'] select ts, sym, price as bid insert into Quotes;

from Trades as t asof join Quotes as q on t.sym == q.sym time ts
select t.ts, t.sym, price - bid as cost
insert into Costs;

from Trades cross section by sym
select sym, rank(price) as place
insert into Ranks;

from Trades time ts
let mean = avg(price) over (by sym every 200 ms), trades = count() over (by sym every 200 ms)
insert into Bars;

from every a=Trades -> b=Trades[sym == a.sym and price > a.price + 30]
select a.sym, a.ts as began, b.ts as ended
insert into Jumps;

partition with (sym of Trades) begin
  from Trades#window.length(5) select sym, max(price) as high insert into Highs;
end;

from Trades#window.timeBatch(1 sec) select count() as trades insert into Seconds;
from Trades select sym, price update or insert into Latest on Latest.sym == sym;
