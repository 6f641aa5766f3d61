-- When a named window is joined with itself, a new row is the left side and meets itself once.
-- Rows are from Siddhi 5.1.
define stream Visits (id int, room string);
define window Inside (id int, room string) length(3);
from Visits insert into Inside;
from Inside as a join Inside as b on a.room == b.room select a.id as one, b.id as other insert into Met;

insert into Visits values (1, 'hall');
insert into Visits values (2, 'lab');
insert into Visits values (3, 'hall');
select * from Met;
--| one | other
--| 1   | 1
--| 2   | 2
--| 3   | 1
--| 3   | 3
