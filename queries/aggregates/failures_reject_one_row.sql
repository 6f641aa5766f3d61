-- A result that cannot be computed is rejected, and the query goes on.
define stream Links (src string, dst string, cost int);
from Links#window.length(2) select shortest_path(src, dst, cost, 'a', 'c') as best insert into Out;

insert into Links values ('a', 'b', 1), ('b', 'c', -2), ('a', 'b', 4), ('b', 'c', 5);

select * from Out;
--| best
--| NULL
--| 9

select reason, count(*) as n from freshet.rejected where detail like '%weights of 0 or more%' group by reason;
--| reason | n
--| failed | 2
