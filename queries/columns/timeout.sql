-- A timeout keeps a quiet group from holding the others back.
define stream Parts (ts long, line string, grams int);
@info(name = 'pairs')
from Parts let pair = sum(grams) over (by line every 2 rows timeout 5 sec) select line, pair insert into Pairs;
from Parts time ts let total = sum(grams) over (by line every 1 min timeout 5 sec) select line, total insert into Minutes;
insert into Parts values (0, 'quiet', 1), (1, 'busy', 2);
advance clock by 4 sec;
insert into Parts values (2, 'busy', 4);
select waiting_for from freshet.operators where query = 'pairs' and operator = 'let';
--| waiting_for
--| the window of pair
advance clock by 1 sec;
select * from Pairs;
--| line  | pair
--| quiet | 1
--| busy  | 6
--| busy  | 6
-- An interval that has timed out stays closed, for that group alone.
insert into Parts values (3, 'quiet', 8), (4, 'busy', 16), (60000, 'quiet', 32);
select * from Minutes;
--| line  | total
--| quiet | 1
--| busy  | 22
--| busy  | 22
--| busy  | 22
select reason from freshet.rejected;
--| reason
--| late
