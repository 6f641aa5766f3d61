-- An asof join on timestamp(9) never takes a quote from after the trade, in a streaming query or in SQL.
-- Expected values: DuckDB's timestamp_ns.
define stream Trades (ts timestamp(9), sym string, id int);
define stream Quotes (ts timestamp(9), sym string, bid int);
from Trades as t asof join Quotes as q on t.sym == q.sym time ts select id, bid insert into Priced;

insert into Quotes values ('2024-05-06 09:30:00.000000100', 'A', 10), ('2024-05-06 09:30:00.000000500', 'A', 11),
  ('2024-05-06 09:30:00.000000900', 'A', 12);
insert into Trades values ('2024-05-06 09:30:00.000000099', 'A', 1), ('2024-05-06 09:30:00.000000300', 'A', 2),
  ('2024-05-06 09:30:00.000000500', 'A', 3);
flush;

select * from Priced;
--| id | bid
--| 1  | NULL
--| 2  | 10
--| 3  | 11

select t.id, q.bid from Trades t asof left join Quotes q on t.sym = q.sym and t.ts >= q.ts order by t.id;
--| id | bid
--| 1  | NULL
--| 2  | 10
--| 3  | 11
