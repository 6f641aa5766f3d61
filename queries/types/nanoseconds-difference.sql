-- The difference of two timestamp(9) values keeps nanoseconds. In a streaming query it is milliseconds, as a double.
-- Expected values: by the rule, and DuckDB's epoch_ns.
define stream Orders (id int, sent timestamp(9), acked timestamp(9));
from Orders select id, (acked - sent) * 1000000 as nanos insert into Delays;
insert into Orders values (1, '2024-05-06 09:30:00.000000100', '2024-05-06 09:30:00.000000350'),
  (2, '2024-05-06 09:30:00.999999999', '2024-05-06 09:30:01.000001000');

select * from Delays;
--| id | nanos
--| 1  | 250
--| 2  | 1001

select id, epoch_ns(sent) as sent, epoch_ns(acked) - epoch_ns(sent) as nanos from Orders order by id;
--| id | sent                | nanos
--| 1  | 1714987800000000100 | 250
--| 2  | 1714987800999999999 | 1001
