-- A ttl forgets right rows but lets left rows of an asof join wait. @purge ends an idle key whole.
define stream L (ts long, sym string, n int);
define stream R (ts long, sym string, val double);
from L asof join R on L.sym == R.sym time ts with (ttl = 1 min) select n, val insert into Short;
@purge(idle.period = '1 hour')
from L asof join R on L.sym == R.sym time ts select n, val insert into Purged;

insert into R values (1, 'A', 1.0);
insert into L values (5, 'A', 1);
advance clock by 1 hour;
select count(*) as n from Short;
--| n
--| 0

insert into L values (6, 'A', 2);
flush;
select * from Short;
--| n | val
--| 1 | NULL
--| 2 | NULL

select * from Purged;
--| n | val
--| 1 | 1
--| 2 | NULL
