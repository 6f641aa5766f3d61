-- Sessions: a gap of 10 seconds starts a new window, and a row of any user shows that it has passed.
define stream Clicks (ts long, name string);
from Clicks time ts
let n = count() over w, began = window_start_time() over w, ended = window_end_time() over w
window w as (by name gap 10 sec)
insert into Out;
insert into Clicks values (0, 'ann'), (1000, 'bob'), (9999, 'ann'), (19000, 'ann'), (28000, 'cy');
select count(*) as n from Out;
--| n
--| 0
-- Ann's window is open, so her old row counts. Bob's has closed.
insert into Clicks values (5000, 'ann'), (2000, 'bob'), (29000, 'ann');
select * from Out;
--| ts    | name | n | began | ended
--| 0     | ann  | 4 | 0     | 19000
--| 1000  | bob  | 1 | 1000  | 1000
--| 9999  | ann  | 4 | 0     | 19000
--| 19000 | ann  | 4 | 0     | 19000
select reason, data from freshet.rejected;
--| reason | data
--| late   | {"ts":2000,"name":"bob"}
