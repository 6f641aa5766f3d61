-- Sliding windows end at the current row, so they never wait.
define stream Ticks (ts long, sym string, x int);
from Ticks time ts
let mean = avg(x) over (by sym last 2 rows), total = sum(x) over (by sym last 10 sec), high = max(x) over (by sym last 10 sec),
    prior = previous(x) over (by sym last 10 sec), began = window_start_time() over (by sym last 2 rows)
insert into Out;
insert into Ticks values (0, 'A', 8), (4000, 'A', 2), (10000, 'A', 4), (1000, 'B', 1);
-- A row out of order leaves the window by its own time. One that is a whole window behind its group is late.
insert into Ticks values (3000, 'A', 16), (0, 'A', 99), (13000, 'A', 1), (40000, 'A', 3);
select * from Out;
--| ts    | sym | x  | mean | total | high | prior | began
--| 0     | A   | 8  | 8    | 8     | 8    | NULL  | 0
--| 4000  | A   | 2  | 5    | 10    | 8    | 8     | 0
--| 10000 | A   | 4  | 3    | 6     | 4    | 2     | 4000
--| 1000  | B   | 1  | 1    | 1     | 1    | NULL  | 1000
--| 3000  | A   | 16 | 10   | 22    | 16   | 4     | 10000
--| 13000 | A   | 1  | 8.5  | 7     | 4    | 16    | 3000
--| 40000 | A   | 3  | 2    | 3     | 3    | NULL  | 13000
from Ticks let smooth = ema(x, 0.5) over (last 3 rows) insert into Wrong;
--! sliding window
from Ticks let old = previous(x, 16777217) insert into Wrong;
--! 16777216
