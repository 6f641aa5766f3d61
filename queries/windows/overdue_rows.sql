-- A row that has waited in a reorder step keeps its stamp, so it may be due when it reaches a
-- window. It then leaves before the next row comes, however the rows were batched.
define stream S (ts long, k string);
from S#reorder:bounded(ts, 10)#window.session(1 sec, k) select ts, count() as n insert into Sessions;

insert into S values (1, 'a'), (5, 'a');
advance clock by 2 sec;
insert into S values (12, 'a'), (16, 'a');
select * from Sessions;
--| ts | n
--| 1  | 1
--| 5  | 1
