-- docs/functions.md says that its functions work in streaming queries, and gives extract(field from t) and x ^ y as spellings.
-- By the rule: the values are those that SQL gives.
define stream Trades (ts timestamp, ret double);
from Trades[extract(hour from ts) >= 14] select extract(minute from ts) as m, 2 * ret ^ 2 as twice insert into Out;

insert into Trades values ('2024-03-08 13:59:00', 1), ('2024-03-08 14:30:00', -3);
select * from Out;
--| m  | twice
--| 30 | 18
