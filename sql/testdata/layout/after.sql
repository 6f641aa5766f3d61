-- Keywords go to lower case, and names keep theirs.
@App:name('Demo')
@source(type = 'file', idle.Period = 1 min, @map(type = CSV))
define stream Trades (ts timestamp, Sym string, price double, xs int[]);

define stream Quotes (
  ts timestamp, -- of the exchange
  /* both in cents */
  bid long, ask long
);
select 1;
--| ?column?
--|   1
define function half(x double) return double {
    x / 2
};
from Trades[price > -1 and Sym != "A"]#window.time(5 sec)
select Sym, avg(price) as Mean
insert into Out;
from Ordered as t
asof join Quotes#reorder:bounded(ts, 500 ms) as q on t.sym == q.sym and t.venue == q.venue time ts
  with (sort_by_time = true)
select t.ts, t.sym, price, size, round(price - (bid + ask) / 2, 3) as cost,
  math:abs(-price) as magnitude, [1, 2][0] as one
insert into Costs;
from every (a=Trades[price > 100] -> b=Trades[price > a.price and Sym == a.Sym]<2:5>)
  -> not Quotes[bid > b[last].price] for 1 sec within 1 min
select a.Sym
insert into Runs;
partition with (Sym of Trades)
begin
  from Trades select Sym insert into #Inner;

  -- The second query.
  @info(name = 'q')
  from #Inner insert into Seen;
end;
insert into Trades values
  ('2020-01-01 09:30:00', 'ACME', 101.25, array[1]),
  ('2020-01-01 09:30:01', 'BOLT', -7.5, null);
with recent as (
  select Sym, count(*) as n, max(price)::numeric(10, 2) as top
  from Trades
  where ts > now() - interval '1 hour'
  group by 1
)
select r.*,
  case
    when n > 1000 then 'busy, with more than a thousand'
    when n > 100 then 'active, with more than a hundred'
    else 'quiet' end as kind
from recent r
left outer join Symbols s using (Sym)
where - -n is distinct from 0
order by n desc;
SELEC   'a statement that does not parse stays' ; --! syntax error
