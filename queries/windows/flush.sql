-- A flush emits the open batch, and expires nothing.
define stream Sales (id int);
define window Lots (id int) lengthBatch(2);
from Sales insert into Lots;
from Sales#window.lengthBatch(2) select sum(id) as total insert into Totals;
from Lots select sum(id) as total insert into SharedTotals;
from Sales#window.timeBatch(1 min) select count() as n insert into Counts;
from Sales#window.time(1 min) insert expired events into Gone;

insert into Sales values (1), (2), (4);
flush;
flush;
insert into Sales values (8), (16);

select * from Totals;
--| total
--| 3
--| 4
--| 24

select * from SharedTotals;
--| total
--| 3
--| 4
--| 24

select * from Counts;
--| n
--| 3

select * from Gone;
--| id
