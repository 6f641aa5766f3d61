-- "in" searches a table from any expression, and sees the rows that came just before.
@PrimaryKey('visitor') define table Seen (visitor string);
define stream Clicks (visitor string, n int);

from Clicks select visitor, count() as clicks group by visitor having visitor in Seen insert into Regulars;
from every a=Clicks[not (visitor in Seen)] -> b=Clicks[(Seen.visitor == a.visitor and n > a.n) in Seen]
select a.visitor, b.n insert into Outdone;
from Clicks[not ((Seen.visitor == visitor) in Seen)] select visitor insert into Seen;

insert into Clicks values ('ana', 2), ('bo', 1), ('ana', 3);

select * from Seen;
--| visitor
--| ana
--| bo

select * from Regulars;
--| visitor | clicks
--| ana     | 2

select * from Outdone;
--| visitor | n
--| ana     | 3
--| bo      | 3

from Clicks[(n > 1) in Clicks] insert into Bad;
--! not a table
