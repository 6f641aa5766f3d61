-- A cast to timestamp(p), time(p) or interval(p) rounds to p digits of a second.
-- Expected values: PostgreSQL 15.
create table Hits (ts timestamptz);
insert into Hits values ('2024-01-01 10:00:00.2Z'), ('2024-01-01 10:00:00.6Z'), ('2024-01-01 10:00:01.123456Z');

select ts::timestamptz(0) as at_second, count(*) as hits from Hits group by 1 order by 1;
--| at_second              | hits
--| 2024-01-01 10:00:00+00 | 1
--| 2024-01-01 10:00:01+00 | 2

select max(ts)::timestamptz(3) as millis, time '10:00:00.6'::time(0) as clock, interval '1.6 seconds'::interval(0) as span
from Hits;
--| millis                     | clock    | span
--| 2024-01-01 10:00:01.123+00 | 10:00:01 | 00:00:02
