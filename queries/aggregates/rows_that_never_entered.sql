-- lossyFrequent expires the latest row of a key, which may never have passed. A group whose
-- count comes back to zero keeps no trace of such a row.
define stream S (k string, x int);
from S#window.lossyFrequent(0.5, 0.5, k) select k, sum(x) as total group by k insert into Totals;
insert into S values ('a', 1), ('b', 2), ('a', 4), ('a', 8), ('b', 16), ('b', 32);
select * from Totals;
--| k | total
--| a | 1
--| b | 2
--| a | 4
--| a | 12
--| b | 16
--| b | 48

-- A row whose argument fails is rejected when it comes, and not again when it leaves.
define stream Sizes (n int);
from Sizes#window.length(1) select max(repeat('x', n)) as longest insert into Texts;
insert into Sizes values (1), (99999999), (2);
select data from freshet.rejected;
--| data
--| {"n":99999999}
