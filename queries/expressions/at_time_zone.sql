-- `at time zone` gives what a clock there shows, in a streaming query as in SQL (docs/expressions.md, docs/functions.md).
-- Expected values from the IANA zone rules.
define stream Trades (id int, ts timestamp);
from Trades select id, ts at time zone 'America/New_York' as wall insert into Local;
from Trades[hour(ts at time zone 'America/New_York') == 9 and minute(ts) >= 30] select id insert into AtOpen;

insert into Trades values
  (1, '2024-03-08 14:00:00'), (2, '2024-03-08 14:30:00'),
  (3, '2024-03-11 13:30:00'), (4, '2024-03-12 02:15:00');

select * from Local;
--| id | wall
--| 1  | 2024-03-08 09:00:00
--| 2  | 2024-03-08 09:30:00
--| 3  | 2024-03-11 09:30:00
--| 4  | 2024-03-11 22:15:00

select * from AtOpen;
--| id
--| 2
--| 3
