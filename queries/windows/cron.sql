-- A cron window ends its batch at each time of a schedule, if it has rows.
define stream Sales (id int, amount double);
from Sales#window.cron('*/5 * * * * ?')
select count() as n, sum(amount) as total, currentTimeMillis() % 60000 as at_ms
insert into Totals;
from Sales#window.cron('*/5 * * * * ?') select id insert expired events into Gone;

insert into Sales values (1, 10), (2, 20);
advance clock by 4 sec;
insert into Sales values (3, 5);
advance clock by 11 sec;

-- The first batch stays until there is another.
select * from Gone;
--| id

insert into Sales values (4, 1);
advance clock by 1 min;

select * from Totals;
--| n | total | at_ms
--| 3 | 35    | 5000
--| 1 | 1     | 20000

select * from Gone;
--| id
--| 1
--| 2
--| 3
