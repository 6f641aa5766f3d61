-- An altered query or stream keeps its clock, its timers and the rows that wait.
@watermark(column = 'ts', delay = '5 ms') define stream A (ts long, v long);
@watermark(column = 'ts') define stream B (ts long, v long);
@info(name = 'sums') from A#window.tumble(ts, 10 ms) select window_start_time() as began, sum(v) as total insert into Sums;
@info(name = 'pairs') from A as a asof join B as b on a.v == b.v time ts select a.ts, b.ts as matched insert into Pairs;

insert into A values (1, 1), (4, 2), (12, 4);
alter query sums as from A[v > 0]#window.tumble(ts, 10 ms) select window_start_time() as began, sum(v) as total insert into Sums;
alter stream A add column note string;
insert into A values (15, 0, 'only time');
select * from Sums;
--| began | total
--| 0     | 3

insert into B values (0, 2), (20, 9);
select * from Pairs;
--| ts | matched
--| 1  | NULL
--| 4  | 0
select ts, note from A;
--| ts | note
--| 1  | NULL
--| 4  | NULL

-- The reader of a stream waits while its writer is replaced.
from Sums#window.tumble(began, 20 ms) select sum(total) as total insert into Twenties;
insert into A values (25, 0, null);
drop query sums;
from A#window.tumble(ts, 10 ms) select window_start_time() as began, sum(v) as total insert into Sums;
select * from Twenties;
--| total
--| 4
