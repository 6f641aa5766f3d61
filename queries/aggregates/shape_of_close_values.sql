-- Kurtosis and skew do not depend on the level of the values. The expected ones come from exact fractions.
define stream Ticks (venue string, price double);
from Ticks let k = kurtosis(price) over (last 5 rows), s = skew(price) over (last 5 rows) select k, s insert into Moving;
from Ticks cross section by venue select kurtosis(price) as k, skew(price) as s insert into Across;

insert into Ticks values
  ('A', 712345.01), ('B', 712345.01), ('C', 712345.01), ('D', 712345.01),
  ('E', 712345.02), ('F', 712345.01), ('G', 712345.04), ('H', 712345.02);

select kurtosis(price) as k from Ticks where venue <= 'E';
--| k
--| 5

select * from Moving;
--| k             | s
--| NULL          | NULL
--| NULL          | NULL
--| NULL          | NULL
--| NULL          | NULL
--| 5             | 2.2360679775
--| 5             | 2.2360679775
--| 2.66435986159 | 1.71439232801
--| 2             | 1.36082763488

select * from Across;
--| k             | s
--| 3.93650793651 | 1.96044419758
