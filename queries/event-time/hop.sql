-- Overlapping windows. A row out of order counts in those of its windows that are still open.
define stream S (ts long, x int);
from S#window.hop(ts, 30, 10)
select window_start_time() as start, window_end_time() as stop, to_array(x) as xs
insert into Out;

insert into S values (-5, 1), (12, 2), (-1, 3), (25, 4), (-1, 5), (95, 6);
flush;

select * from Out;
--| start | stop | xs
--| -30   | 0    | {1}
--| -20   | 10   | {1}
--| -10   | 20   | {1,2,3}
--| 0     | 30   | {2,4}
--| 10    | 40   | {2,4}
--| 20    | 50   | {4}
--| 70    | 100  | {6}
--| 80    | 110  | {6}
--| 90    | 120  | {6}

select reason, data ->> 'x' as x from freshet.rejected;
--| reason | x
--| late   | 5
