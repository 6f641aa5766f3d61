-- Retention, @backfill and a query that runs once go by event time too.
@watermark(column = 'ts') @retain(time = '1 hour') define stream S (ts timestamp, v long);
insert into S values ('2031-01-01 08:00:00', 1), ('2031-01-01 09:30:00', 2), ('2031-01-01 09:30:05', 4), ('2031-01-01 09:31:00', 8);
advance clock by 2 hour;

from S#window.time(10 sec) select sum(v) as total;
--| total
--| 2
--| 6
--| 8

@backfill from S#window.time(10 sec) select sum(v) as total insert into Totals;
insert into S values ('2031-01-01 09:31:09', 16);
select * from Totals;
--| total
--| 2
--| 6
--| 8
--| 24
