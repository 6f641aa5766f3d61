-- With `min_periods N` an aggregate is null while it has fewer than N values.
-- Expected values from pandas: rolling(4, min_periods=3).
define stream Closes (sym string, price double);
from Closes
let mean = avg(price) over w, spread = max(price) - min(price) over w
window w as (by sym last 4 rows min_periods 3)
select sym, mean, spread insert into Out;

insert into Closes values
  ('A', 10), ('A', 12), ('B', 50), ('A', null), ('A', 17),
  ('B', 48), ('A', 9), ('A', null), ('A', null), ('B', 49);
select * from Out;
--| sym | mean          | spread
--| A   | NULL          | NULL
--| A   | NULL          | NULL
--| B   | NULL          | NULL
--| A   | NULL          | NULL
--| A   | 13            | 7
--| B   | NULL          | NULL
--| A   | 12.6666666667 | 8
--| A   | NULL          | NULL
--| A   | NULL          | NULL
--| B   | 49            | 2
