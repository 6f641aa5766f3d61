-- Rows that a reorder or a delay releases together are each a step, so an aggregate emits for each.
define stream S (ts long);
from S#reorder:kslack(ts) select count() as n insert into AfterReorder;
from S#window.delay(1 sec) select count() as n insert into AfterDelay;
insert into S values (10), (8), (9), (11), (50);
advance clock by 1 sec;
flush;
select (select count(*) from AfterReorder) as reordered, (select count(*) from AfterDelay) as delayed;
--| reordered | delayed
--| 5         | 5
