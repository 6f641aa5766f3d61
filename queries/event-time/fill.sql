-- With fill, a group that has been seen gets a row for every window. A gap past the limit stays empty.
define stream Readings (ts long, device string, temp double);
from Readings#window.tumble(ts, 10) with (fill = true)
select window_start_time() as start, device, count() as n, avg(temp) as mean, temp as latest
group by device
insert into Out;

insert into Readings values (1, 'a', 20), (12, 'b', 30), (35, 'b', 31), (36, 'a', 21), (2000000, 'a', 22);

select * from Out;
--| start | device | n | mean | latest
--| 0     | a      | 1 | 20   | 20
--| 10    | a      | 0 | NULL | NULL
--| 10    | b      | 1 | 30   | 30
--| 20    | a      | 0 | NULL | NULL
--| 20    | b      | 0 | NULL | NULL
--| 30    | a      | 1 | 21   | 21
--| 30    | b      | 1 | 31   | 31

select warning from freshet.operators where operator = 'tumble';
--| warning
--| a gap of 199996 empty windows was not filled; the limit is 100000

-- With many groups the limit is lower.
insert into Readings select 2000000, n::text, 0 from generate_series(1, 998) as n;
insert into Readings values (2200010, 'a', 23);
select warning from freshet.operators where operator = 'tumble';
--| warning
--| a gap of 20000 empty windows was not filled; the limit is 10000
