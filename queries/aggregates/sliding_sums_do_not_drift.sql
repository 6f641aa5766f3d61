-- A value that has left a window leaves no trace, however large or odd it was.
define stream S (x double);
from S#window.length(2) select avg(x) as mean, stdDev(x) as spread insert into Two;
from S#window.length(3) select sum(x) as total, max(x) as high insert into Three;

insert into S values (18014398509481984), (1), (1), ('NaN'), (2), (4), ('Infinity'), (1e150), (1e75), (3), (5), (7);

select mean from Two;
--| mean
--| 18014398509481984
--| 9007199254740992
--| 1
--| NaN
--| NaN
--| 3
--| Infinity
--| Infinity
--| 5e149
--| 5e74
--| 4
--| 6

select mean, spread from Two where mean < 10;
--| mean | spread
--| 1    | 0
--| 3    | 1
--| 4    | 1
--| 6    | 1

select * from Three offset 5;
--| total    | high
--| NaN      | NaN
--| Infinity | Infinity
--| Infinity | Infinity
--| Infinity | Infinity
--| 1e150    | 1e150
--| 1e75     | 1e75
--| 15       | 7
