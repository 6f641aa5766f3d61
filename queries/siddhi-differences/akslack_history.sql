-- akslack remembers only how late the rows of its last batches were, and rows in order all come out.
@retain(rows = 1) define stream S (ts long, x double);
@retain(rows = 1) define stream Out (n long);
from S#reorder:akslack(ts, x, 1000, -1, -1, true) select count() as n insert into Out;
insert into S select g, 1.0 from generate_series(1, 120000) as g;
select * from Out;
--| n
--| 120000
