-- Output rates where Siddhi's own miscount or miss an expiry.
define stream Trades (sym string, qty int);
from Trades select qty output first every 1 events insert into Each;
from Trades#window.lengthBatch(3) select qty output first every 2 events insert into Odd;
from Trades#window.time(1500 ms) select sum(qty) as total group by sym having total > 2
output snapshot every 1 sec insert into Large;

insert into Trades values ('A', 2), ('B', 1), ('A', 3);
advance clock by 900 ms;
insert into Trades values ('A', 1), ('B', 5), ('C', 0);
advance clock by 5 sec;

select count(*) as n from Each;
--| n
--| 6

select * from Odd;
--| qty
--| 2
--| 3
--| 5

-- By the second tick, A's first rows have left and it no longer meets having.
select * from Large;
--| total
--| 6
--| 6
--| 5

from Trades select qty output every 0 events insert into Bad;
--! above zero
