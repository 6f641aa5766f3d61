-- akslack remembers the newest 100,000 times and only counts the rest, and rows still come out in order.
@retain(rows = 1) define stream S (ts long, x double);
@retain(rows = 1) define stream Out (n long);
from S#reorder:akslack(ts, x, 1000, -1, -1, true) select count() as n insert into Out;
insert into S select g, 1.0 from generate_series(1, 120000) as g;
select * from Out;
--| n
--| 120000
