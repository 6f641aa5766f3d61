-- A right row that comes after its window has come out raises a warning. Rows in time raise none.
define stream Bars (ts long, sym string);
define stream Trades (ts long, sym string, size long);
from Bars as b window join Trades as t on b.sym == t.sym time ts between -1 sec and 0 sec
select b.ts, sum(size) as volume insert into Out;

insert into Trades values (9200, 'A', 100);
insert into Bars values (10000, 'A');
insert into Trades values (14000, 'B', 1);
select count(*) as warnings from freshet.operators where warning like '%max_delayed_time%';
--| warnings
--| 0

-- The next window still counts it.
insert into Trades values (9700, 'A', 5000);
insert into Bars values (10500, 'A');
select * from Out;
--| ts    | volume
--| 10000 | 100
--| 10500 | 5000
select count(*) as warnings from freshet.operators where warning like '%Trades with ts = 9700%max_delayed_time%';
--| warnings
--| 1
