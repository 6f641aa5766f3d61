-- Each bar gets the trades since the bar before it.
define stream Bars (ts time, sym string, close double);
define stream Trades (ts time, sym string, side string, qty int);

from Bars as b window join Trades as t on b.sym == t.sym time ts since previous
select b.ts, close, count() as trades, sum(if(side == 'buy', qty, 0)) as bought, to_array(qty) as sizes
insert into Enriched;
from Bars as b window join Trades as t on b.sym == t.sym time ts since previous with (closed = 'right')
select b.ts, sum(qty) as volume
insert into UpToAndIncluding;

insert into Trades values
  ('09:30:01', 'A', 'buy', 10), ('09:30:02', 'A', 'sell', 20), ('09:30:03', 'A', 'buy', 40), ('09:30:10', 'A', 'buy', 80);
insert into Bars values ('09:30:03', 'A', 1.0), ('09:30:06', 'A', 2.0), ('09:30:09', 'A', 3.0);
select * from Enriched;
--| ts       | close | trades | bought | sizes
--| 09:30:03 | 1     | 2      | 10     | {10,20}
--| 09:30:06 | 2     | 1      | 40     | {40}
--| 09:30:09 | 3     | 0      | NULL   | {}

select * from UpToAndIncluding;
--| ts       | volume
--| 09:30:03 | 70
--| 09:30:06 | NULL
--| 09:30:09 | NULL
