-- Format 1 stores a query's aggregates in the order in which the planner met them. These have states
-- of one layout, so a wrong order loads without an error and shows only in the rows.
from Trades select sum(price) as a, sum(price * qty) as b, sum(price / 7) as c insert into Three;
from Trades select sum(qty) as a, sum(n) as b, sum(qty) as again, sum(n) - sum(qty * 3) as c, SUM( qty ) as spelled insert into Repeated;
from Trades select sym, max(qty) as a group by sym having max(n) > 6 and max(qty * n) > 40 insert into InHaving;
from Trades select sym, sum(n) as a group by sym having sum(qty) % 3 != 0 and a > 5 and sum(n) > 2 insert into InBoth;
from Trades select sym group by sym having sum(qty) % 2 == 0 or sum(n) % 3 == 0 insert into OnlyInHaving;
from Trades#window.lengthBatch(9) select sym, sum(n) as a group by sym order by sum(qty) desc, sum(n * 2) limit 2 insert into InOrderBy;
from Trades select case when sum(qty) % 2 == 0 then sum(n) else sum(n * n) end as a, coalesce(min(qty), min(n)) as b insert into InCase;
from Trades select 5 + sum(n) * (sum(qty) - sum(n % 4)) as a, ifThenElse(false, sum(n * 5), sum(n * 7)) as b insert into Nested;
from Trades select count() as a, count(price) as b, count(note) as c, count() filter (where flag) as d, count(distinct qty) as e insert into Counts;
from Trades select sym, flag, min(note) as a, min(concat(sym, note)) as b, max(note) as c group by flag, sym insert into TwoKeys;
from Trades select qty % 3 as bucket, sum(n) as a, sum(qty) as b group by bucket, upper(sym) insert into ComputedKeys;
from Trades select sum(random()) as a, sum(random()) as b insert into Volatile;
from Trades select sym group by sym insert into NoAggregates;
from Trades[qty > 2]#window.length(6)[n % 5 != 0] select sum(n) as a, sum(qty) as b insert into Filtered;
from Trades#window.length(6) select sym, sum(qty) as a, sum(n) as b, sum(qty) as c group by sym
having sum(n * 2) > 10 order by sum(qty * 2) insert all events into Sliding;
from Trades#window.tumble(ts, 4 sec) select sym, note, sum(qty) as a, sum(n) as b, sum(qty) + sum(n * 3) as c group by sym
having sum(n % 7) > 3 order by sum(qty * qty) desc, sum(n % 5) limit 2 insert into Tumbling;
from Trades#window.hop(ts, 4 sec, 1 sec) where qty > 1 select tags, max(n) as a, price, max(qty) as b, sym group by sym
having max(n % 7) > 3 order by max(n % 5) insert into Hopping;
from Trades cross section by sym, flag where qty >= min(qty) + 1 and n >= min(n)
select sym, max_forever(qty) as a, max_forever(n % 9) as b, sum(n) as c group by sym
having max_forever(n % 4) > 1 order by max_forever(n % 6), sym insert into Sections;
from Quotes as q window join Trades as t on q.symbol == t.sym time q.quoted, t.ts between -2 sec and 0 sec
select sum(qty) as a, sum(n) as b, sum(qty) + sum(n % 4) as c, max_forever(qty) as d, max_forever(n % 5) as e
having sum(n % 3) > 0 insert into Joined;
define aggregation Rolled from Trades select sym, sum(qty) as a, note, sum(n) - sum(qty) as b, sum(n % 4) as c group by sym aggregate by ts every sec ... hour;
from Trades time ts
let d = c - b + prefix(sum(n % 4)) over (by sym),
    a = sum(qty) over (by sym every 4 sec),
    b = prefix(sum(n)) over (by flag),
    c = sum(n) + sum(qty) over (by sym every 4 sec),
    unread = prefix(sum(n * 9)) over (by sym),
    e = sum(n % 3) over (by flag last 4 rows)
select n, e, d, c, a insert into Columns;
from every a=Trades[flag] -> b=Quotes[symbol == a.sym] select sum(b.lots) as x, sum(a.n) as y, sum(a.qty) as z insert into Matched;
@purge(idle.period = '700 ms') from Trades select sym, sum(n) as a, sum(qty) as b group by sym insert into Purged;
define function remainder(x int) return int { 12 % x };
from Trades select sum(remainder(qty - 3)) as a, sum(n) as b insert into Failing;
define aggregate extremes(xs long) return (low long, high long) { [min(xs), max(xs)] };
from Trades#window.length(6) select sum(n) as a, extremes(n) as (b, c), extremes(qty) as (d, e), sum(qty) as f insert into SeveralResults;
