-- After a window join, group by, order by and limit work within the window of each left row.
define stream Bars (ts long, sym string);
define stream Trades (ts long, sym string, side string, qty int);
insert into Trades values (1, 'A', 'sell', 1), (2, 'A', 'buy', 2), (3, 'A', 'sell', 4), (12, 'A', 'buy', 8);
insert into Bars values (10, 'A'), (10, 'B'), (20, 'A');

from Bars as b window join Trades as t on b.sym == t.sym time ts since previous
select ts, sym, side, sum(qty) as qty group by side;
--| ts | sym | side | qty
--| 10 | A   | sell | 5
--| 10 | A   | buy  | 2
--| 10 | B   | NULL | NULL
--| 20 | A   | buy  | 8

-- A left column has one value in a window, so grouping by it changes nothing.
from Bars as b window join Trades as t on b.sym == t.sym time ts since previous
select sym, count() as n group by sym having n > 0;
--| sym | n
--| A   | 3
--| A   | 1

-- The two largest trades of each bar.
from Bars[sym == 'A'] as b window join Trades as t on b.sym == t.sym time ts since previous
select ts, qty order by qty desc limit 2;
--| ts | qty
--| 10 | 4
--| 10 | 2
--| 20 | 8
