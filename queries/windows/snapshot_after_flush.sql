-- A flush replaces the last batch by the open one, in a snapshot too.
define stream Orders (desk string, qty int);

from Orders#window.lengthBatch(2) select desk, qty output snapshot every 1 sec insert into Held;
from Orders#window.lengthBatch(2) select desk, sum(qty) as total group by desk output snapshot every 1 sec insert into Desks;

insert into Orders values ('fx', 1), ('rates', 2), ('fx', 4);
flush;
advance clock by 1 sec;

select * from Held;
--| desk | qty
--| fx   | 4

select * from Desks;
--| desk | total
--| fx   | 4
