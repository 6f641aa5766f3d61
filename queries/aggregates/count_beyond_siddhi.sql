-- count(x) counts nulls only in a query that Siddhi could run.
define stream Reads (ts long, x int);
insert into Reads values (1, 1), (2, null);

from Reads#reorder:kslack(ts)#window.lengthBatch(2) select count(x) as n;
--| n
--| 2

from Reads#reorder:bounded(ts, 1 ms)#window.lengthBatch(2) select count(x) as n;
--| n
--| 1

-- A running count is written in let, and the error says so.
from Reads select prefix(count(x)) as n;
--! only in a let column
