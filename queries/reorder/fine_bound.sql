-- A bound may be finer than a millisecond.
define stream Ticks (at time);
from Ticks#reorder:bounded(at, 500 us) insert into Ordered;
insert into Ticks values ('09:00:00.0002'), ('09:00:00.0001'), ('09:00:00.0006');
select * from Ordered;
--| at
--| 09:00:00.0001
