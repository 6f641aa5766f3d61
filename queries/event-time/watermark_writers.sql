-- A stream with several writers has the least of their watermarks, whichever is defined first.
@watermark(column = 'ts') define stream A (ts long, v long);
@watermark(column = 'ts') define stream B (ts long, v long);
define stream Both (ts long, v long);
@info(name = 'sums') from Both#window.tumble(ts, 10 ms) select window_start_time() as began, sum(v) as total insert into Sums;
from Both#window.time(5 ms) select ts, count() as n insert into Recent;
from A insert into Both;
@info(name = 'copy') from B insert into Both;

insert into A values (1, 1), (12, 2), (25, 4);
select query, waiting_rows, waiting_for from freshet.operators where waiting_rows > 0 and query = 'sums';
--| query | waiting_rows | waiting_for
--| sums  | 3            | B: clients
insert into B values (2, 10), (11, 20);
select * from Sums;
--| began | total
--| 0     | 11

-- While a writer is suspended, it holds the watermark.
alter query copy suspend;
insert into B values (13, 40), (30, 80);
select count(*) from Sums;
--| count
--| 1
alter query copy resume;
select * from Sums offset 1;
--| began | total
--| 10    | 62
select * from Recent;
--| ts | n
--| 1  | 1
--| 2  | 2
--| 11 | 1
--| 12 | 2
--| 13 | 3
--| 25 | 1

-- A writer on the server's clock takes the watermark away, and no row is lost by that.
define stream C (ts long, v long);
from C insert into Both;
select * from Sums offset 2;
--| began | total
--| 20    | 4
