-- Beside its aggregates, a snapshot shows each group's newest row, never one that has left the window.
define stream Orders (desk string, id int, qty int);

from Orders#window.time(3 sec)
select desk, id, sum(qty) as total
group by desk
output snapshot every 3500 ms
insert into Desks;

-- The desk fx fails having until its first order has left.
from Orders#window.time(3 sec)
select desk, id * 10 as ticket, sum(qty) as total
group by desk
having total < 50
output snapshot every 3500 ms
insert into Quiet;

insert into Orders values ('fx', 1, 90), ('rates', 2, 5), ('metals', 3, 1);
advance clock by 1 sec;
insert into Orders values ('fx', 4, 8), ('fx', 5, 2), ('rates', 6, 70);
advance clock by 2600 ms;

select * from Desks;
--~ desk  | id | total
--~ fx    | 5  | 10
--~ rates | 6  | 70

select * from Quiet;
--| desk | ticket | total
--| fx   | 50     | 10
