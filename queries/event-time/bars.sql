-- One-minute bars. A window closes when a row reaches its end, and a flush closes the last.
define stream Trades (ts timestamp, sym string, price double, qty long);
from Trades#window.tumble(ts, 1 min)
select window_start_time() as bar, sym, first(price) as open, max(price) as high, min(price) as low,
       last(price) as close, sum(price * qty) / sum(qty) as vwap
group by sym
insert into Bars;

insert into Trades values
  ('2024-03-04 09:30:05', 'B', 20, 1), ('2024-03-04 09:30:20', 'A', 10, 1), ('2024-03-04 09:30:10', 'B', 26, 2),
  ('2024-03-04 09:30:59.999', 'B', 18, 1), ('2024-03-04 09:31:00', 'A', 11, 1), ('2024-03-04 09:31:30', 'B', 19, 1);

select * from Bars;
--| bar                 | sym | open | high | low | close | vwap
--| 2024-03-04 09:30:00 | B   | 20   | 26   | 18  | 18    | 22.5
--| 2024-03-04 09:30:00 | A   | 10   | 10   | 10  | 10    | 10

flush;
select bar, sym, close from Bars offset 2;
--| bar                 | sym | close
--| 2024-03-04 09:31:00 | A   | 11
--| 2024-03-04 09:31:00 | B   | 19
