-- An edit that would lose state is refused, unless it says reset or warms up. A warm-up emits nothing.
define stream Fills (account string, desk string, qty long);
@info(name = 'totals')
from Fills select account as who, sum(qty) as total group by account insert into Totals;
insert into Fills values ('a', 'rates', 1), ('b', 'rates', 2);

alter query totals as from Fills select desk as who, sum(qty) as total group by desk insert into Totals;
--! reset
insert into Fills values ('a', 'rates', 4);

alter query totals as @warmup from Fills select desk as who, sum(qty) as total group by desk insert into Totals;
insert into Fills values ('c', 'rates', 8);

alter query totals reset as from Fills select account as who, sum(qty) as total group by account insert into Totals;
insert into Fills values ('a', 'rates', 16);

select * from Totals;
--| who   | total
--| a     | 1
--| b     | 2
--| a     | 5
--| rates | 15
--| a     | 16
