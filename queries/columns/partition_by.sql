-- Values that differ only in letter case share a stream, and null has one.
define stream Orders (id int, city string);
from Orders insert into Out partition by city;
insert into Orders values (1, 'Oslo'), (2, null), (3, 'OSLO');
insert into Orders values (4, 'oslo');
select id from Out_Oslo;
--| id
--| 1
--| 3
--| 4
select id from Out_null;
--| id
--| 2
