-- eventTimestamp(side) gives the stamp of that side's row in a join.
-- Rows are from Siddhi 5.1.
define stream Opened (ticket int);
define stream Closed (ticket int);
from Opened#window.length(5) as o join Closed#window.length(5) as c on o.ticket == c.ticket
select o.ticket, eventTimestamp(c) - eventTimestamp(o) as took insert into Handled;

insert into Opened values (7);
advance clock by 2 sec;
insert into Opened values (8);
advance clock by 3 sec;
insert into Closed values (8), (7);
select * from Handled;
--| ticket | took
--| 8      | 3000
--| 7      | 5000
