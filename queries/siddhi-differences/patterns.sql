-- every (a and b) loses no match, within holds for a -> every b, a leading absence
-- waits its full time, and a stage's filter can search a table.
define stream A (n int);
define stream B (n int);
define table Wanted (n int);
from every (a=A and b=B) select a.n as a, b.n as b insert into Both;
from a=A -> every b=B within 1 sec select b.n insert into Soon;
from not B for 2 sec select currentTimeMillis() % 10000 as at insert into Quiet;
from every a=A -> b=B[(Wanted.n == n) in Wanted] select a.n as a, b.n as b insert into Found;

insert into Wanted values (20);
insert into A values (1);
insert into B values (10);
advance clock by 1500 ms;
insert into B values (20);
insert into A values (2);
advance clock by 5 sec;
select * from Both;
--| a | b
--| 1 | 10
--| 2 | 20
select * from Soon;
--| n
--| 10
select * from Quiet;
--| at
--| 3500
select * from Found;
--| a | b
--| 1 | 20
