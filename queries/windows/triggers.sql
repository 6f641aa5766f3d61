-- The clock starts on Wednesday, 1 January 2020.
define trigger Boot at 'start';
define trigger Daily at every 2 days;
define trigger Open at '0 30 9 ? * MON-FRI';

advance clock by 6 days;

select * from Boot;
--| triggered_time
--| 1577836800000

select (triggered_time - 1577836800000) / 3600000 as hours from Daily;
--| hours
--| 48
--| 96
--| 144

-- No row on Saturday and Sunday.
select (triggered_time - 1577836800000) / 60000 / 1440 + 1 as day_of_month from Open;
--| day_of_month
--| 1
--| 2
--| 3
--| 6

define trigger Bad at 'noon';
--! not a cron schedule
define trigger Bad at every 0 sec;
--! above zero
define trigger Bad at every 400000 days;
--! 1000 years
