-- @purge keeps fine buckets for a short while and coarse ones for longer, by event time.
define stream S (ts long, x int);
@purge(enable = 'true', @retentionPeriod(sec = '10 sec', min = '2 min'))
define aggregation A from S select sum(x) as total aggregate by ts every sec, min;

insert into S values (1000, 1), (65000, 2), (2000, 4);
select agg_unit, agg_timestamp, total from A;
--| agg_unit | agg_timestamp | total
--| seconds  | 65000         | 2
--| minutes  | 0             | 5
--| minutes  | 60000         | 2

insert into S values (600000, 8), (3000, 16);
select reason, data from freshet.rejected;
--| reason | data
--| late   | {"ts":3000,"x":16}

-- A probing row with a unit that the aggregation lacks is rejected; the others go on.
define stream Asks (unit string);
from Asks join A within 0L, 999999L per unit select unit, total insert into Answers;
insert into Asks values ('weeks'), ('minutes');
select * from Answers;
--| unit    | total
--| minutes | 8
select reason from freshet.rejected where stream = 'Asks';
--| reason
--| failed
