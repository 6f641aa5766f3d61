-- Every kind of state, on keys that never come back. Each query passes on the number of a
-- trade, seq, so that a subscriber can tell whether it got them all.
@retain(rows = 1000) define stream Trades (seq long, sym string, price double);
@retain(rows = 1000) define stream Quotes (seq long, sym string, bid double);
@retain(rows = 1000) define stream Ordered (seq long, sym string, price double);
@retain(rows = 1000) define stream Joined (seq long, value double);
@retain(rows = 1000) define stream Sections (seq long, value double);
@retain(rows = 1000) define stream Columns (seq long, value double);
@retain(rows = 1000) define stream Matches (seq long, value double);
@retain(rows = 1000) define stream Partitioned (seq long, value double);
@retain(rows = 1000) define stream Slid (seq long, value double);

from Trades#reorder:bounded(seq, 20) insert into Ordered;

@purge(idle.period = '300 ms')
from Ordered as t asof join Quotes as q on t.sym == q.sym time seq
select t.seq, price - bid as value insert into Joined;

@purge(idle.period = '300 ms')
from Ordered cross section Latest by sym trigger per row
select max(seq) as seq, median(price) as value insert into Sections;

@purge(idle.period = '300 ms')
from Ordered time seq
let mean = avg(price) over (by sym every 5 rows), trend = ema(price, 0.5) over (by sym)
select seq, mean - trend as value insert into Columns;

-- Trades come in falling runs of ten, so the last of each run waits in vain.
from every a=Trades -> b=Trades[seq == a.seq - 1] within 300 ms
select a.seq, b.price - a.price as value insert into Matches;

@purge(idle.period = '300 ms')
partition with (sym of Trades) begin
  from Trades#window.length(5) select seq, max(price) as value insert into Partitioned;
end;

from Trades#window.time(300 ms) select seq, avg(price) as value group by sym insert into Slid;
