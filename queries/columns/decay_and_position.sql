-- decay_linear(x) is the mean with the weights 1, 2, ... n from the oldest value to the newest.
-- position_of_max(x) and position_of_min(x) are the place, from 1, of the first greatest or least value.
-- Expected values from pandas: rolling(3, min_periods=1) with NumPy.
define stream Closes (sym string, price double);
from Closes
let decayed = decay_linear(price) over w, high = position_of_max(price) over w, low = position_of_min(price) over w
window w as (by sym last 3 rows)
select sym, decayed, high, low insert into Out;

insert into Closes values ('A', 10), ('B', 50), ('A', 12), ('B', 48), ('A', 12), ('A', 9), ('A', 14), ('B', 48), ('A', 11);
select * from Out;
--| sym | decayed       | high | low
--| A   | 10            | 1    | 1
--| B   | 50            | 1    | 1
--| A   | 11.3333333333 | 2    | 1
--| B   | 48.6666666667 | 1    | 2
--| A   | 11.6666666667 | 2    | 1
--| A   | 10.5          | 1    | 3
--| A   | 12            | 3    | 2
--| B   | 48.3333333333 | 1    | 2
--| A   | 11.6666666667 | 2    | 1
