-- bounded waits a fixed time for stragglers. A row that comes later than that is listed, not lost.
define stream Ticks (ts timestamp, n int);
from Ticks#reorder:bounded(ts, 200 ms) select n insert into Ordered;

insert into Ticks values ('2026-01-05 09:30:00.100', 2), ('2026-01-05 09:30:00.050', 1), ('2026-01-05 09:30:00.100', 3);
select k, waiting_rows, waiting_for from freshet.operators where operator = 'reorder:bounded';
--| k   | waiting_rows | waiting_for
--| 200 | 3            | Ticks

insert into Ticks values ('2026-01-05 09:30:00.300', 4), ('2026-01-05 09:30:00.099', 0), (null, -1);
select * from Ordered;
--| n
--| 1
--| 2
--| 3

select stream, reason, data->>'n' as n from freshet.rejected;
--| stream | reason    | n
--| Ticks  | late      | 0
--| Ticks  | null time | -1

flush;
select count(*) as n from Ordered;
--| n
--| 4
