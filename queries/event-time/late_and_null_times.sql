-- A late row never joins a newer window, and a closed window stays closed after a flush.
define stream S (ts long, x int);
from S#window.tumble(ts, 10) select window_start_time() as start, sum(x) as total, count(x) as n insert into Out;

insert into S values (1, 1), (2, null), (10, 2), (9, 4), (null, 8), (9223372036854775807, 16);
flush;
insert into S values (19, 32), (20, 64);
flush;

select * from Out;
--| start | total | n
--| 0     | 1     | 1
--| 10    | 2     | 1
--| 20    | 64    | 1

select reason, data ->> 'x' as x from freshet.rejected;
--| reason    | x
--| late      | 4
--| null time | 8
--| failed    | 16
--| late      | 32
