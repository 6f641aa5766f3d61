-- A timeout ticks at its own period, releases every row in order, and moves the limit for late rows.
-- An int will do for each duration.
define stream S (ts long, x int);
from S#reorder:kslack(ts, 300, 1000, true) select ts insert into K;
from S#reorder:akslack(ts, x, 20, 300, 1000, true) select ts insert into A;
from S#window.session(300) select ts insert expired events into Sessions;
advance clock by 400 ms;
insert into S values (9000000000100, 1), (9000000000100, 1), (9000000000150, 1), (9000000000130, 1);
advance clock by 200 ms;
insert into S values (9000000000140, 1);
advance clock by 1 sec;
select ts % 1000 as ts from K;
--| ts
--| 100
--| 100
--| 130
--| 150
select (select count(*) from A) as same, (select count(*) from Sessions) as expired;
--| same | expired
--| 4    | 5
