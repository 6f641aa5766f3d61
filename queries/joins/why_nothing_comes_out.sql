-- When one input is silent, freshet.operators says how many rows wait, since when, and for what.
define stream Trades (ts long, sym string);
define stream Quotes (ts long, sym string, bid double);
from Trades as t asof join Quotes as q on t.sym == q.sym time ts select t.ts, bid insert into Out;

insert into Trades values (1, 'A');
advance clock by 5 sec;
insert into Trades values (2, 'B');
select waiting_rows, waiting_since, waiting_for, unbounded is not null as unbounded
from freshet.operators where operator = 'asof join';
--| waiting_rows | waiting_since       | waiting_for | unbounded
--| 2            | 2020-01-01 00:00:00 | Quotes      | true
