-- A snapshot shows the groups that meet having now, whether it names selected columns, aggregates or the input.
define stream Trades (sym string, price double);

from Trades#window.length(3)
select sym, sum(price) as total
group by sym
having total > 5 and count() > 1 and price > 0
output snapshot every 1 sec
insert into Busy;

insert into Trades values ('A', 3), ('A', 4), ('B', 9);
advance clock by 1 sec;
insert into Trades values ('B', 1);
advance clock by 1 sec;

select * from Busy;
--| sym | total
--| A   | 7
--| B   | 10
