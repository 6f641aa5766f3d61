-- Siddhi apps declare a column that holds a set as `object`.
-- Rows are from Siddhi 5.1.
define stream Scans (tag string);
define stream Singles (tags object);
from Scans select createSet(tag) as tags insert into Singles;
from Singles#window.length(3) select sizeOfSet(unionSet(tags)) as kinds insert into Kinds;

insert into Scans values ('red'), ('blue'), ('red'), ('red'), ('red');
select * from Kinds;
--| kinds
--| 1
--| 2
--| 2
--| 2
--| 1
