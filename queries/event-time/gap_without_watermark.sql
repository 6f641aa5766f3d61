-- Without a watermark, the rows of any group move time on. A straggler joins its session while that is open.
define stream S (ts long, k string);
from S#window.gap(ts, 10 ms) select k, window_start_time() as began, window_end_time() as ended, count() as n
group by k insert into Out;

insert into S values (5, 'a'), (1, 'a'), (14, 'a'), (24, 'b'), (3, 'a'), (null, 'a'), (34, 'b');
select * from Out;
--| k | began | ended | n
--| a | 1     | 24    | 3
--| b | 24    | 34    | 1
select reason from freshet.rejected;
--| reason
--| late
--| null time
