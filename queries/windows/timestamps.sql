-- Windows on the time that rows carry also take timestamps, and reject a row without one.
define stream Readings (at timestamp, temp double);
from Readings#window.externalTime(at, 1 min) select max(temp) as high insert into Highs;
from Readings[not at is null]#window.externalTimeBatch(at, 1 min, 0, 0, true)
select at, count() as n insert into Minutes;
from Readings[not at is null]#window.externalTimeBatch(at, 1 min, '2024-05-01 09:59:40', 0, true)
select at, count() as n insert into Shifted;

insert into Readings values ('2024-05-01 10:00:30', 9), ('2024-05-01 10:00:50', 5), (null, 99),
  ('2024-05-01 10:01:30', 3);

select * from Highs;
--| high
--| 9
--| 9
--| 5

select * from Minutes;
--| at                  | n
--| 2024-05-01 10:01:00 | 2

select * from Shifted;
--| at                  | n
--| 2024-05-01 10:00:40 | 1

select reason from freshet.rejected;
--| reason
--| null time
