-- With sort_by_time a right row of any key releases rows, order is checked across keys,
-- and a row with a null key keeps its place.
define stream L (ts long, sym string, n int);
define stream R (ts long, sym string, val double);
from L asof join R on L.sym == R.sym time ts with (sort_by_time = true) select n, val insert into Out;

insert into R values (1, 'A', 1.0);
insert into L values (2, 'A', 1), (3, null, 2), (4, 'B', 3), (3, 'C', 4), (9, 'A', 5);
insert into R values (5, 'Z', 2.0);
select * from Out;
--| n | val
--| 1 | 1
--| 2 | NULL
--| 3 | NULL

select stream, reason, data->>'n' as n from freshet.rejected;
--| stream | reason | n
--| L      | late   | 4
