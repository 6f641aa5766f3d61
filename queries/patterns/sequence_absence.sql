-- In a sequence, only a row that fits breaks 'not ... for'.
-- The rows are those of Siddhi 5.1.
define stream Orders (id int);
define stream Payments (id int);
from o=Orders, not Payments[id == o.id] for 5 sec select o.id insert into Unpaid;

insert into Orders values (31);
advance clock by 1 sec;
insert into Payments values (77);
advance clock by 10 sec;
select * from Unpaid;
--| id
--| 31
