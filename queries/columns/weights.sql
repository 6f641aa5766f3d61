-- Per row like zscore: demean(x) is x less its group's mean; rescale(x [, total]) makes the magnitudes sum to total,
-- or 1; winsorize(x, low, high) clamps x to those percentiles. The scalar signed_power(x, y) is sign(x) * pow(abs(x), y).
-- Expected values from pandas: groupby().transform('mean'), abs().sum() and clip() at quantile().
define stream Returns (sym string, sector string, ret double);
from Returns cross section by sym select sym, demean(ret) as neutral group by sector insert into Neutral;
from Returns cross section by sym
select sym, rescale(ret) as weight, rescale(ret, 230) as cash, winsorize(ret, 10, 50) as tamed, signed_power(ret, 0.5) as root
insert into Weights;

insert into Returns values
  ('A', 'oil', 2), ('B', 'oil', -1), ('C', 'tech', 2), ('D', 'oil', 0.5),
  ('E', 'tech', null), ('F', 'tech', 2), ('G', 'tech', -4);

select * from Neutral order by sym;
--| sym | neutral
--| A   | 1.5
--| B   | -1.5
--| C   | 2
--| D   | 0
--| E   | NULL
--| F   | 2
--| G   | -4

select * from Weights;
--| sym | weight           | cash | tamed | root
--| A   | 0.173913043478   | 40   | 1.25  | 1.41421356237
--| B   | -0.0869565217391 | -20  | -1    | -1
--| C   | 0.173913043478   | 40   | 1.25  | 1.41421356237
--| D   | 0.0434782608696  | 10   | 0.5   | 0.707106781187
--| E   | NULL             | NULL | NULL  | NULL
--| F   | 0.173913043478   | 40   | 1.25  | 1.41421356237
--| G   | -0.347826086957  | -80  | -2.5  | -2
