-- An expression window keeps the newest rows that meet its condition.
define stream Orders (id int, amount int);
from Orders#window.expression('sum(amount) <= 100') select id, max(amount) as largest insert into Budget;
from Orders#window.expression('eventTimestamp(last) - eventTimestamp(first) < 1 sec')
select count() as n insert into Bursts;

insert into Orders values (1, 60), (2, 30), (3, 20);
advance clock by 1 sec;
-- Order 4 is too large even alone, so it expires itself and no order is left.
insert into Orders values (4, 500), (5, 10);

select * from Budget;
--| id | largest
--| 1  | 60
--| 2  | 60
--| 3  | 30
--| 4  | NULL
--| 5  | 10

select * from Bursts;
--| n
--| 1
--| 2
--| 3
--| 1
--| 2
