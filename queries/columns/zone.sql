-- Local days, of which one has 23 hours, and shifts that start at 06:00 local time.
define stream Meter (ts timestamp, kwh int);
from Meter time ts
let day = window_start_time() over d, next = window_end_time() over d, used = sum(kwh) over d,
    shift = window_start_time() over (every 1 day aligned '06:00' zone 'Europe/Berlin')
window d as (every 1 day zone 'Europe/Berlin')
select day, next, used, shift
insert into Out;
insert into Meter values ('2024-03-30 23:00', 1), ('2024-03-31 21:59', 2), ('2024-03-31 22:00', 4);
flush;
select * from Out;
--| day                 | next                | used | shift
--| 2024-03-30 23:00:00 | 2024-03-31 22:00:00 | 3    | 2024-03-30 05:00:00
--| 2024-03-30 23:00:00 | 2024-03-31 22:00:00 | 3    | 2024-03-31 04:00:00
--| 2024-03-31 22:00:00 | 2024-04-01 22:00:00 | 4    | 2024-03-31 04:00:00
