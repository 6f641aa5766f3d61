-- A row that kslack discards as late still raises K, so the next row that is as late is in time.
define stream Pings (id int, ts long);
from Pings#reorder:kslack(ts, true) select id, ts insert into Out;

-- Row 2 is late. Row 3 then sets K to 110 - 70 = 40.
insert into Pings values (1, 100), (2, 70), (3, 110), (4, 150), (5, 140), (6, 130), (7, 160), (8, 145);
flush;
select * from Out;
--| id | ts
--| 1  | 100
--| 3  | 110
--| 6  | 130
--| 5  | 140
--| 8  | 145
--| 4  | 150
--| 7  | 160

select data ->> 'id' as id, reason from freshet.rejected;
--| id | reason
--| 2  | late

-- It does so even if the buffer is flushed before the next highest time.
define stream Slow (ts long);
@info(name = 'slow') from Slow#reorder:kslack(ts, true) insert into Kept;
insert into Slow values (100), (70);
flush;
insert into Slow values (110);
select k from freshet.operators where query = 'slow' and k is not null;
--| k
--| 40
