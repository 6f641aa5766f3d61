-- Under every, a row that breaks 'not S and b' stops the next b from matching.
-- The rows are those of Siddhi 5.1.
define stream Badges (ok bool);
define stream Doors (id int);
define stream Safes (id int);
from every (not Badges[ok == true] and d=Doors) -> s=Safes select d.id as door, s.id as safe insert into BreakIns;

insert into Badges values (true);
insert into Doors values (1);
insert into Doors values (2);
insert into Safes values (9);
select * from BreakIns;
--| door | safe
--| 2    | 9
