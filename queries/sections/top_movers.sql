-- The two greatest gains after each batch. Ties keep the order in which the keys first came.
define stream Ticks (sym string, open double, price double);
from Ticks cross section by sym
select sym, price / open - 1 as gain, rank(price) as by_price
order by gain desc limit 2
insert into Top;

insert into Ticks values ('A', 10, 11), ('B', 20, 30), ('C', 40, 50), ('D', 10, null);
insert into Ticks values ('B', 20, 10), ('A', 10, 12.5);

select * from Top;
--| sym | gain | by_price
--| B   | 0.5  | 2
--| C   | 0.25 | 3
--| A   | 0.25 | 2
--| C   | 0.25 | 3
