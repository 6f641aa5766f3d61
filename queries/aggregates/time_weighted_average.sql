-- Each value holds until the next in time, from the earliest row to the latest.
define stream Levels (ts timestamp, tank string, level double);
from Levels#window.tumble(ts, 1 hour) select tank, time_weighted_avg(level, ts) as mean group by tank insert into Means;

insert into Levels values
  ('2024-03-25 09:00', 'a', 10), ('2024-03-25 09:00', 'b', 1), ('2024-03-25 09:30', 'b', 3),
  ('2024-03-25 09:45', 'a', 50), ('2024-03-25 09:40', 'a', 30), ('2024-03-25 09:50', 'a', 10);
flush;
select * from Means;
--| tank | mean
--| a    | 16
--| b    | 1

select tank, time_weighted_avg(level, ts) as mean from Levels group by tank order by tank;
--| tank | mean
--| a    | 16
--| b    | 1

-- Rows leave a sliding window in order of arrival, whatever their times. One row spans no time.
define stream Readings (ts long, level int);
from Readings#window.length(3) select time_weighted_avg(level, ts) as mean insert into Moving;
insert into Readings values (0, 10), (40, 50), (30, 30), (50, 0);
select * from Moving;
--| mean
--| NULL
--| 10
--| 15
--| 40
