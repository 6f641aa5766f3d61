-- Trading cost: how far each trade was from the middle of the quote in force.
define stream Trades (ts timestamp, sym string, price double, qty int);
define stream Quotes (ts timestamp, sym string, bid double, ask double);

from Trades as t asof join Quotes as q on t.sym == q.sym time ts
select t.ts, t.sym, qty * abs(price - (bid + ask) / 2) as cost
insert into Costs;

insert into Quotes values
  ('2026-03-02 09:30:00', 'ACME', 10.0, 10.5), ('2026-03-02 09:30:02', 'ACME', 11.0, 11.5);
insert into Trades values
  ('2026-03-02 09:30:01', 'ACME', 10.5, 100), ('2026-03-02 09:30:03', 'ACME', 11.0, 40);

-- The second trade waits: a quote before 09:30:03 may still come.
select * from Costs;
--| ts                  | sym  | cost
--| 2026-03-02 09:30:01 | ACME | 25

insert into Quotes values
  ('2026-03-02 09:30:03', 'ACME', 11.0, 12.0), ('2026-03-02 09:30:04', 'ACME', 12.0, 12.5);
select * from Costs;
--| ts                  | sym  | cost
--| 2026-03-02 09:30:01 | ACME | 25
--| 2026-03-02 09:30:03 | ACME | 20
