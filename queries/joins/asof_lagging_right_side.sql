-- A left row waits for a lagging right side up to the delay, and takes no older match early.
-- Once it has come out, with or without a match, it never comes out again.
define stream L (ts long, sym string, n int);
define stream R (ts long, sym string, val double);
from L asof join R on L.sym == R.sym time ts with (delayed_time = 5 sec)
select n, val insert into Out;

insert into R values (1000, 'A', 1.0);
insert into L values (2000, 'A', 1), (2000, 'B', 2), (7000, 'A', 3);
advance clock by 9 sec;
select count(*) as n from Out;
--| n
--| 0

insert into R values (1900, 'A', 2.0), (2100, 'A', 3.0);
-- Twice the delay has passed on the clock.
advance clock by 1 sec;
insert into R values (1500, 'B', 4.0), (9000, 'B', 5.0);
-- The quote that came too late for row 2 still serves row 4.
insert into L values (2500, 'B', 4);
select * from Out;
--| n | val
--| 1 | 2
--| 2 | NULL
--| 3 | 3
--| 4 | 4
