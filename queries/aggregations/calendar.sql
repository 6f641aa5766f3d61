-- Months and years follow the calendar. The buckets can be read on demand, or with SQL.
define stream Sales (ts timestamp, shop string, amount int);
define aggregation Takings from Sales[amount > 0]
select shop, sum(amount) as total, avg(amount) as mean, max(amount) - min(amount) as spread
group by shop aggregate by ts every day ... year;

insert into Sales values ('2024-02-29 23:59:59', 'north', 1), ('2024-03-01', 'north', 10), ('2024-02-01', 'north', 4),
  ('2024-02-10', 'south', 7), ('2024-02-10', 'south', -7), (null, 'south', 1);

from Takings on shop == 'north' within '2024-**-** **:**:**' per 'months' select total, mean, spread;
--| total | mean | spread
--| 5     | 2.5  | 3
--| 10    | 10   | 0

select shop, total from Takings where agg_unit = 'years';
--| shop  | total
--| north | 15
--| south | 7

select reason from freshet.rejected;
--| reason
--| null time

from Takings within '2024-**-** **:**:**' per 'hours';
--! per must be one of 'days', 'months', 'years'
from Takings within '2024' per 'days';
--! last fields may be stars
from Takings select shop;
--! needs within and per
