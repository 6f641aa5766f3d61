-- Hourly bars count from each opening and are cut at each close. Shanghai is UTC+8.
define stream Trades (ts timestamp, size long);

from Trades#window.tumble(ts, 1 hour) with (zone = 'Asia/Shanghai', hours = '09:30-11:30,13:00-14:45', fill = true)
select window_start_time() as began, window_end_time() as ended, count() as n insert into Bars;

insert into Trades values
  ('2024-03-08 01:25:00', 1), ('2024-03-08 01:30:00', 1), ('2024-03-08 02:29:59', 1), ('2024-03-08 04:00:00', 1),
  ('2024-03-08 06:44:00', 1), ('2024-03-11 01:31:00', 1), ('2024-03-11 02:31:00', 1);
select * from Bars;
--| began               | ended               | n
--| 2024-03-08 01:30:00 | 2024-03-08 02:30:00 | 2
--| 2024-03-08 02:30:00 | 2024-03-08 03:30:00 | 0
--| 2024-03-08 05:00:00 | 2024-03-08 06:00:00 | 0
--| 2024-03-08 06:00:00 | 2024-03-08 06:45:00 | 1
--| 2024-03-11 01:30:00 | 2024-03-11 02:30:00 | 1

select reason, count(*) as n from freshet.rejected group by reason;
--| reason        | n
--| outside hours | 2
