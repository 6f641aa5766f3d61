-- Days in a zone have 23 or 25 hours when the clocks change. Hours keep their length.
define stream Readings (ts timestamp);
from Readings#window.tumble(ts, 1 day) with (zone = 'Europe/Berlin')
select window_start_time() as start, (window_end_time() - window_start_time()) / 3600000 as hours, count() as n
insert into Days;
from Readings#window.tumble(ts, 1 hour) with (zone = 'Europe/Berlin') select window_start_time() as start insert into Hours;

insert into Readings values ('2024-03-30 22:59:59'), ('2024-03-30 23:00:00'), ('2024-03-31 22:00:00'),
                            ('2024-10-27 00:30:00'), ('2024-10-27 01:30:00'), ('2024-10-27 22:59:00');
flush;

select * from Days;
--| start               | hours | n
--| 2024-03-29 23:00:00 | 24    | 1
--| 2024-03-30 23:00:00 | 23    | 1
--| 2024-03-31 22:00:00 | 24    | 1
--| 2024-10-26 22:00:00 | 25    | 3

select * from Hours offset 3;
--| start
--| 2024-10-27 00:00:00
--| 2024-10-27 01:00:00
--| 2024-10-27 22:00:00
