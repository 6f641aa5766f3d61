-- Rows with a null key are one group, apart from those with an empty or zero key.
define stream S (ts long, name string, id long);
from S select name, count() as n group by name insert into ByName;
from S#window.tumble(ts, 10) select id, count() as n group by id insert into ById;

insert into S values (1, null, null), (2, '', 0), (3, null, null);
flush;

select * from ByName;
--| name | n
--| NULL | 1
--| ''   | 1
--| NULL | 2

select * from ById;
--| id   | n
--| NULL | 2
--| 0    | 1
