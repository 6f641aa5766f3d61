-- A sequence without every has one attempt, also when it opens with an absence.
-- The rows are those of Siddhi 5.1.
define stream Faults (code int);
define stream Launches (id int);
from not Faults[code > 0] for 2 sec, l=Launches select l.id insert into Clean;

advance clock by 500 ms;
insert into Faults values (3);
advance clock by 6 sec;
insert into Launches values (1);
select * from Clean;
--| id
