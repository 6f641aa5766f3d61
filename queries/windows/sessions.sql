-- A session expires on time, stamped with the clock, even when its key has begun another.
define stream Clicks (visitor string, page int);
from Clicks#window.session(1000, visitor, 500)
select page, eventTimestamp() % 10000 as at_ms insert expired events into Ended;

insert into Clicks values ('ana', 1);
advance clock by 900 ms;
insert into Clicks values ('ana', 2);
advance clock by 1200 ms;
insert into Clicks values ('ana', 3);
advance clock by 5 sec;

select * from Ended;
--| page | at_ms
--| 1    | 2400
--| 2    | 2400
--| 3    | 3600
