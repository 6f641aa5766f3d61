-- A query that also reads a stream without a watermark runs on the server's clock, and sees its stamps.
@watermark(column = 'ts') define stream Timed (ts timestamp, k long);
define stream Plain (k long);
from Timed#window.time(10 sec) as t join Plain as p on t.k == p.k select t.ts insert into Out;

insert into Timed values ('2001-01-01 00:00:00', 1), ('2001-01-01 01:00:00', 2);
advance clock by 9 sec;
insert into Plain values (1);
advance clock by 1 sec;
insert into Plain values (2);
select * from Out;
--| ts
--| 2001-01-01 00:00:00
