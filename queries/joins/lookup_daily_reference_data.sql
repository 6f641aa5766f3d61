-- Each trade gets the reference data in force when it arrives. It is never revised.
define stream Trades (sym string, price double);
define stream Daily (day date, sym string, close double);

from Trades as t lookup join Daily as d on t.sym == d.sym time day
select t.sym, price - close as change insert into Changes;
from Trades as t lookup join Daily as d on t.sym == d.sym with (is_inner_join = true)
select t.sym, close insert into LastToArrive;

insert into Daily values ('2026-03-03', 'A', 10.0), ('2026-03-02', 'A', 8.0);
insert into Trades values ('A', 11.0), ('B', 5.0);
insert into Daily values ('2026-03-03', 'B', 4.0);
select * from Changes;
--| sym | change
--| A   | 1
--| B   | NULL

select * from LastToArrive;
--| sym | close
--| A   | 8
