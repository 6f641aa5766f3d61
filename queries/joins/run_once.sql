-- Without a target, a join runs once over the retained rows, as if its inputs then ended.
define stream L (ts long, sym string, n int);
define stream R (ts long, sym string, val double);
define table T (sym string, cap int);
insert into L values (1,'A',1),(5,'B',2);
insert into T values ('A',7);
insert into R values (1,'A',1.0),(4,'B',2.0);

from L lookup join T on L.sym == T.sym select n, cap;
--| n | cap
--| 1 | 7
--| 2 | NULL

from L equi join R on L.sym == R.sym time ts select count() as k;
--| k
--| 1

from L window join R on L.sym == R.sym time ts between -1 sec and 0 sec select count() as k, 1 as one;
--| k | one
--| 1 | 1
--| 1 | 1

from L window join R on L.sym == R.sym time ts between -1 sec and 0 sec;
--| ts | sym | n | val
--| 1 | A | 1 | 1
--| 5 | B | 2 | 2

from L asof join R on L.sym == R.sym time ts with (sort_by_time=true) select 1 as one;
--| one
--| 1
--| 1

from L window join R on L.sym == R.sym time ts since previous select n, sum(val*2) as s having max(val) > 1;
--| n | s
--| 2 | 4

from L asof join R on L.sym == R.sym time ts select L.sym, sum(val) as s group by L.sym;
--| sym | s
--| A | 1
--| B | 2
