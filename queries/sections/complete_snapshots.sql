-- An index of three names, worked out once each time is complete. It waits a second for a straggler.
define stream Prices (ts long, sym string, price double);
from Prices cross section by sym time ts trigger key count 3 or wait 1 sec last batch only
select section_time() as ts, count() as names, sum(price) as level
insert into Levels;

insert into Prices values (1, 'A', 1), (1, 'B', 2), (1, 'C', 4);
insert into Prices values (2, 'A', 10), (2, 'B', 20), (3, 'A', 100);
insert into Prices values (2, 'C', 40);
insert into Prices values (4, 'B', 2000);
advance clock by 1 sec;
insert into Prices values (3, 'C', 400);

select * from Levels;
--| ts | names | level
--| 1  | 3     | 7
--| 2  | 3     | 70
--| 3  | 1     | 100

select reason, data ->> 'price' as price from freshet.rejected;
--| reason | price
--| late   | 400
