-- A sliding max is right on repeated values, a batch does not reset maxForever, and and(null) is false.
define stream S (x int, ok bool);
define window W (x int, ok bool) length(2);
from S insert into W;
from W select max(x) as top insert into Sliding;
from S#window.lengthBatch(2) select maxForever(x) as top, and(ok) as fine insert into Batched;
insert into S values (5, true), (5, true), (1, null), (1, true);
select * from Sliding;
--| top
--| 5
--| 5
--| 5
--| 1
select * from Batched;
--| top | fine
--| 5   | true
--| 5   | false
