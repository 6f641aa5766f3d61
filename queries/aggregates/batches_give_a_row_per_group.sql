-- A batch gives each group's last row, in the order of the groups' first. order by and limit see one batch.
define stream Sales (shop string, item string, amount int);
from Sales#window.lengthBatch(4) select shop, item, sum(amount) as total group by shop insert into ByShop;
from Sales#window.lengthBatch(4) select shop, sum(amount) as total group by shop order by total desc limit 1 insert into Best;
from Sales#window.lengthBatch(4) select shop group by shop order by -max(amount), shop offset 1 insert into Others;

insert into Sales values ('north', 'pen', 1), ('south', 'ink', 5), ('west', 'pad', 2), ('north', 'pad', 3),
                         ('west', 'pen', 7), ('north', 'ink', 1), ('north', 'pen', 1), ('west', 'ink', 1);

select * from ByShop;
--| shop  | item | total
--| north | pad  | 4
--| south | ink  | 5
--| west  | pad  | 2
--| west  | ink  | 8
--| north | pen  | 2

select * from Best;
--| shop  | total
--| south | 5
--| west  | 8

select * from Others;
--| shop
--| north
--| west
--| north
