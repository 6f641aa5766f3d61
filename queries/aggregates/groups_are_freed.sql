-- A group is gone once its rows have left the window, or after it has been idle as long as @purge says.
define stream Visits (visitor string);
@info(name = 'recent')
from Visits#window.time(1 min) select visitor, count() as n group by visitor insert into Recent;
@info(name = 'total') @purge(idle.period = '10 min')
from Visits select visitor, count() as n group by visitor insert into Total;

insert into Visits values ('ann'), ('bob');
advance clock by 9 min;
insert into Visits values ('ann');
advance clock by 2 min;
insert into Visits values ('ann'), ('bob');

select * from Total;
--| visitor | n
--| ann     | 1
--| bob     | 1
--| ann     | 2
--| ann     | 3
--| bob     | 1

advance clock by 10 min;
select query, buffered_rows from freshet.operators where operator = 'aggregate';
--| query  | buffered_rows
--| recent | 0
--| total  | 0
