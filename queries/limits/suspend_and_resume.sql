-- A suspended query keeps its state and its timers, and catches up on the retained rows when it resumes.
define stream Orders (qty long);
@info(name = 'total') from Orders#window.time(1 min) select sum(qty) as total insert all events into Totals;
@info(name = 'copy') from Orders#window.time(1 min) select sum(qty) as total insert all events into Copies;

insert into Orders values (1), (2);
alter query total suspend;
alter query total suspend;
advance clock by 30 sec;
insert into Orders values (10);
advance clock by 45 sec;
insert into Orders values (100);

select name, rows_in, suspended, missed_rows from freshet.queries;
--| name  | rows_in | suspended      | missed_rows
--| total | 2       | by alter query | 2
--| copy  | 4       | NULL           | 0
select count(*) from Totals;
--| count
--| 2

alter query total resume;
alter query total resume;
select total from Totals;
--| total
--| 1
--| 3
--| 13
--| 10
--| 110
select total from Copies;
--| total
--| 1
--| 3
--| 13
--| 10
--| 110
select rows_in, suspended, missed_rows from freshet.queries where name = 'total';
--| rows_in | suspended | missed_rows
--| 4       | NULL      | 0

alter query totl suspend;
--! did you mean "total"
