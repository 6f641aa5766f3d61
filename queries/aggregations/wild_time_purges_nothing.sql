-- Rows that are dated far ahead do not make an aggregation purge its buckets.
define stream Meters (ts timestamp, kwh long);
@purge(@retentionPeriod(hours = '90 days', days = '1 year'))
define aggregation Usage from Meters select sum(kwh) as total aggregate by ts every hour ... day;

insert into Meters values ('2019-12-29 09:10', 1), ('2019-12-30 10:20', 2), ('2019-12-31 11:50', 4);
insert into Meters values ('2036-02-07 06:28', 1000);
advance clock by 1 hour;
from Usage within '2019-12-** **:**:**' per 'hours' select total;
--| total
--| 1
--| 2
--| 4

-- Many of them move time on no further than the clock.
insert into Meters values ('2036-02-07 06:29', 1000), ('2036-02-07 06:30', 1000), ('2036-02-07 06:31', 1000), ('2019-12-29 09:20', 8);
from Usage within '2019-12-** **:**:**' per 'hours' select total;
--| total
--| 9
--| 2
--| 4

-- A simulation that runs ahead of the clock is believed at its third row, and so is a jump in it.
define stream Simulated (ts timestamp, kwh long);
@purge(@retentionPeriod(hours = '1 day'))
define aggregation Planned from Simulated select sum(kwh) as total aggregate by ts every hour;

insert into Simulated values ('2099-01-01', 1), ('2030-01-01 09:00', 2), ('2030-01-01 09:10', 4), ('2030-06-01', 8);
select total from Planned;
--| total
--| 6
--| 8
--| 1

insert into Simulated values ('2030-06-01', 16), ('2030-06-01', 32);
select total from Planned;
--| total
--| 56
--| 1
