-- In an aggregation a filter works, avg of ints keeps its fraction, and an expression stays in its bucket.
define stream S (ts long, x int);
define aggregation A from S[x > 0] select avg(x) as mean, sum(x) * 2 as twice aggregate by ts every sec;
insert into S values (0, 1), (1, 2), (2, -9), (1000, 5);
from A within 0L, 2000L per 'seconds' select mean, twice;
--| mean | twice
--| 1.5  | 6
--| 5    | 10
