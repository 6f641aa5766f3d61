-- What reads a suspended query's target waits for it, so no window closes without the rows that it has missed.
@watermark(column = 'ts') define stream Beats (ts timestamp, n long);
@watermark(column = 'ts') define stream Marks (ts timestamp);
@info(name = 'pass') from Beats#window.length(1) as b unidirectional left outer join Marks#window.length(1) as m
select b.ts, b.n insert into Passed;
from Passed#window.timeBatch(1 min) select sum(n) as total insert into Totals;

insert into Beats values ('2020-01-01 08:00:00', 1), ('2020-01-01 08:00:10', 2);
alter query pass suspend;
insert into Beats values ('2020-01-01 08:00:20', 4), ('2020-01-01 08:02:00', 8);
insert into Marks values ('2020-01-01 08:03:00');
select count(*) from Totals;
--| count
--| 0

alter query pass resume;
select * from Totals;
--| total
--| 7
