-- Flushing one input of a merge ends the wait for it, until it has a row again.
define stream A (ts long, a int);
define stream B (ts long, b int);
define stream C (ts long, c int);
from A merge B time ts select ts, a, b, source_stream() as origin insert into Merged;
from C let n = count() over (every 10 rows) insert into Counted;
insert into A values (1, 10), (2, 20);
insert into C values (1, 1);
select waiting_for from freshet.operators where operator = 'merge';
--| waiting_for
--| B
flush B;
insert into A values (3, 30);
insert into B values (2, 5), (4, 6);
insert into A values (4, 40);
select * from Merged;
--| ts | a  | b    | origin
--| 1  | 10 | NULL | A
--| 2  | 20 | NULL | A
--| 3  | 30 | NULL | A
select count(*) as n from Counted;
--| n
--| 0
flush C;
select n from Counted;
--| n
--| 1
flush;
select ts, origin from Merged where ts = 4;
--| ts | origin
--| 4  | A
--| 4  | B
