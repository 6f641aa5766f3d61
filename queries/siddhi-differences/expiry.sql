-- A session with a latency expires on time, expired rows are stamped with the clock,
-- and aggregates in an expression window count what it holds.
define stream S (ts long, key string);
from S#window.session(1 sec, key, 500) select eventTimestamp() % 10000 as at insert expired events into Sessions;
from S#window.externalTime(ts, 10) select eventTimestamp() % 10000 as at insert expired events into External;
from S#window.expression('count() <= 1') select count() as n insert into Counts;
insert into S values (0, 'a');
advance clock by 3 sec;
insert into S values (10, 'b');
select (select at from Sessions) as session, (select at from External) as external, (select max(n) from Counts) as held;
--| session | external | held
--| 1500    | 3000     | 1
