-- The window called batch takes the rows that came in together.
define stream Sales (shop string, amount int);
from Sales#window.batch() select sum(amount) as total insert into PerInsert;
from Sales#window.batch(2) select sum(amount) as total insert into PerPair;
partition with (shop of Sales) begin
  from Sales#window.batch() select shop, sum(amount) as total insert into PerShop;
end;

insert into Sales values ('b', 1), ('a', 2), ('b', 4);
insert into Sales values ('a', 8);

select * from PerInsert;
--| total
--| 7
--| 8

select * from PerPair;
--| total
--| 3
--| 4
--| 8

select * from PerShop;
--| shop | total
--| b    | 5
--| a    | 2
--| a    | 8
