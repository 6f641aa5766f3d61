-- Per row like rank: rank_avg(x) gives equal values the mean of their places, and rank_pct(x) is that over the
-- number of values. Over a sliding window rank_pct is a time-series rank.
-- Expected values from pandas: rank(), rank(pct=True) and rolling(4, min_periods=1).rank(pct=True).
define stream Returns (sym string, sector string, ret double);
from Returns cross section by sym select sym, rank_avg(ret) as place, rank_pct(ret) as pct insert into Ranks;

insert into Returns values
  ('A', 'oil', 2), ('B', 'oil', -1), ('C', 'tech', 2), ('D', 'oil', 0.5),
  ('E', 'tech', null), ('F', 'tech', 2), ('G', 'tech', -4);
select * from Ranks;
--| sym | place | pct
--| A   | 5     | 0.833333333333
--| B   | 2     | 0.333333333333
--| C   | 5     | 0.833333333333
--| D   | 3     | 0.5
--| E   | NULL  | NULL
--| F   | 5     | 0.833333333333
--| G   | 1     | 0.166666666667

define stream Closes (sym string, price double);
from Closes let pct = rank_pct(price) over (by sym last 4 rows) select sym, pct insert into Recent;

insert into Closes values ('A', 10), ('B', 50), ('A', 12), ('B', 48), ('A', 12), ('A', 9), ('A', 14), ('B', 48), ('A', 11);
select * from Recent;
--| sym | pct
--| A   | 1
--| B   | 1
--| A   | 1
--| B   | 0.5
--| A   | 0.833333333333
--| A   | 0.25
--| A   | 1
--| B   | 0.5
--| A   | 0.5
