-- A huge value or a NaN that has left the window does not show in later results.
define stream L (ts long, sym string, n int);
define stream R (ts long, sym string, val double);
from L window join R on L.sym == R.sym time ts between -1 ms and 0 ms
select n, avg(val) as mean, max(val) as top insert into Out;

insert into R values (1, 'A', 18014398509481984.0), (2, 'A', 'NaN'), (3, 'A', 1.0), (4, 'A', 1.0);
insert into L values (2, 'A', 1), (4, 'A', 2);
flush;
select * from Out where n = 2;
--| n | mean | top
--| 2 | 1    | 1
