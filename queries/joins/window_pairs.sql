-- A right column outside an aggregate gives a row for each pair. Where tests pairs before the aggregates.
define stream L (ts long, sym string, n int);
define stream R (ts long, sym string, val double);
from L window join R on L.sym == R.sym time ts between -5 ms and 0 ms
select n, val, val / sum(val) as share insert into Shares;
from L window join R on L.sym == R.sym time ts between -5 ms and 0 ms
where val > 1.0 select n, val, rank(val) as place insert into Ranked;
from L window join R on L.sym == R.sym time ts between -5 ms and 0 ms
where n > 1 select n, count(val) as k insert into Later;

insert into R values (1, 'A', 4.0), (2, 'A', 1.0), (3, 'A', 3.0);
insert into L values (3, 'A', 1), (50, 'A', 2), (50, null, 3);
flush;
select * from Shares;
--| n | val  | share
--| 3 | NULL | NULL
--| 1 | 4    | 0.5
--| 1 | 1    | 0.125
--| 1 | 3    | 0.375
--| 2 | NULL | NULL

select * from Ranked;
--| n | val | place
--| 1 | 4   | 2
--| 1 | 3   | 1

select * from Later;
--| n | k
--| 3 | 0
--| 2 | 0
