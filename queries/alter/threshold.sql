-- A new threshold keeps the running sums.
define stream Fills (account string, qty long);
@info(name = 'exposure')
from Fills select account, sum(qty) as total group by account having total > 1000 insert into Breaches;
insert into Fills values ('a', 400), ('b', 100), ('a', 300);

alter query exposure as
from Fills select account, sum(qty) as total group by account having total > 500 insert into Breaches;

insert into Fills values ('a', 1), ('b', 1);
select * from Breaches;
--| account | total
--| a       | 701
