-- A batch window in a join holds only its last batch.
define stream S (n int);
define stream Ask (q int);
from Ask join S#window.lengthBatch(2) select n insert into Out;
insert into S values (1), (2), (3), (4), (5);
insert into Ask values (0);
select * from Out;
--| n
--| 3
--| 4
