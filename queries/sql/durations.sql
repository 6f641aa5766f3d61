-- In SQL a duration is an interval.
define stream Ticks (ts timestamp, micros long);
insert into Ticks values ('2019-12-31 23:59:30', 5000), ('2019-12-31 20:00:00', 7000);

select time_bucket(1 min, ts) as bar, ts + 1 min 30 sec as later, -500 us as tiny from Ticks where ts > now() - 1 hour;
--| bar                 | later               | tiny
--| 2019-12-31 23:59:00 | 2020-01-01 00:01:00 | -00:00:00.0005

-- At the end of a selected item, a word that PostgreSQL would take as an alias is one.
select micros / 1000 ms, 2 days from Ticks limit 1;
--| ms | days
--| 5  | 2
