-- In a Siddhi call, * stands for all columns of the stream, in order.
-- Rows are from Siddhi 5.1.
define stream Tyres (front double, middle double, rear double);
from Tyres select maximum(*) as high, minimum(*) as low insert into Spread;

insert into Tyres values (2.1, 2.6, 2.4), (3.0, 1.9, 2.2);
select * from Spread;
--| high | low
--| 2.6  | 2.1
--| 3    | 1.9
