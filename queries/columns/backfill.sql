-- A query starts on the retained rows and goes on live, in the same window.
define stream Ticks (ts long, x int);
insert into Ticks values (0, 1), (1000, 2), (1500, 4);
@backfill
from Ticks time ts let total = sum(x) over (every 1 sec), nth = row_number() insert into Out;
insert into Ticks values (1900, 8), (2000, 16);
select * from Out;
--| ts   | x | total | nth
--| 0    | 1 | 1     | 1
--| 1000 | 2 | 14    | 2
--| 1500 | 4 | 14    | 3
--| 1900 | 8 | 14    | 4
