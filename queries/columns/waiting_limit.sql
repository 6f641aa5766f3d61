-- At the limit, the window that holds the others back is given up, and its rows are rejected.
define stream Parts (line string, grams int);
@limit(waiting = 3)
from Parts let pair = sum(grams) over (by line every 2 rows) insert into Out;
insert into Parts values ('stuck', 1), ('B', 2), ('B', 4), ('B', 8), ('B', 16);
select pair from Out;
--| pair
--| 6
--| 6
--| 24
--| 24
select reason, detail like '%column pair%' as names_it, data from freshet.rejected;
--| reason | names_it | data
--| failed | true     | {"line":"stuck","grams":1}
-- A merge stops waiting instead.
define stream A (ts long);
define stream B (ts long);
@limit(waiting = 2) from A merge B time ts insert into Merged;
insert into A values (1), (2), (3);
select * from Merged;
--| ts
--| 1
