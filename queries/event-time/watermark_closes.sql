-- All that closes on the time column does so by the watermark, though no later row reaches it.
@watermark(column = 'ts') define stream S (ts long, k string, v long);
from S[v > 0] insert into Some;

partition with (k of Some) begin
  from Some#window.tumble(ts, 1 sec) select k, sum(v) as total insert into Tumbling;
end;
from Some#window.tumble(ts, 1 sec) with (fill = true) select window_end_time() as ended, count() as n insert into Filled;
from Some#window.externalTimeBatch(ts, 1 sec) select sum(v) as total insert into Batches;
from Some#window.externalTime(ts, 1 sec) select k insert expired events into Expired;
from Some cross section by k time ts trigger every 1 sec with (event_time = true) select sum(v) as total insert into Sections;
from Some as a window join Some as b on a.k == b.k time ts between 0 and 1 sec select a.ts, sum(b.v) as total insert into Joined;
from Joined#window.tumble(ts, 1 sec) select sum(total) as total insert into AfterJoin;
from Some time ts let total = sum(v) over (every 1 sec) select k, total insert into Lets;

insert into S values (100, 'a', 1), (200, 'b', 2), (3000, 'c', 0);
select * from Tumbling;
--| k | total
--| a | 1
--| b | 2
select * from Filled;
--| ended | n
--| 1000  | 2
--| 2000  | 0
--| 3000  | 0
select (select total from Batches) as batch, (select count(*) from Expired) as expired, (select total from Sections) as section,
  (select total from AfterJoin) as joined, (select count(*) from Lets) as lets;
--| batch | expired | section | joined | lets
--| 3     | 2       | 3       | 3      | 2
