-- Rows in a reorder buffer and an open bar outlive an edit of the select list.
define stream Trades (ts long, size long);
@info(name = 'bars')
from Trades#reorder:bounded(ts, 5 sec)#window.tumble(ts, 1 min) select sum(size) as volume insert into Bars;
insert into Trades values (1000, 1), (20000, 2), (18000, 4);

alter query bars as
from Trades#reorder:bounded(ts, 5 sec)#window.tumble(ts, 1 min) select sum(size) * 100 as volume insert into Bars;

insert into Trades values (61000, 8), (70000, 16);
select * from Bars;
--| volume
--| 700
