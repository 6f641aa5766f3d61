-- One row stamped far ahead makes the good rows after it late. A warning names that row.
define stream S (ts long);
from S#window.tumble(ts, 1 sec) select count() as n insert into Out;

insert into S values (1000), (99999999);
insert into S select 1000 + n from generate_series(1, 10) as n;

select warning like '%ts = 99999999%' as named from freshet.operators where operator = 'tumble';
--| named
--| true
