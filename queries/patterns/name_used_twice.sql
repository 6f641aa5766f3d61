-- A name that two stages have means the first, also in the filter of the second.
define stream Tickets (id int, state string);
from every t=Tickets[state == 'new'] -> t=Tickets[state == 'audit' and id > t.id + 1] within 1 min
select t.id insert into Audited;

insert into Tickets values (1, 'new'), (2, 'new'), (3, 'audit');
select * from Audited;
--| id
--| 1
