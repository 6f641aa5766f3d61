-- Each row goes to the readers of a stream in order of definition, and depth first.
define stream S (n int);
from S select n * 10 as n insert into Tens;
from S[n % 2 == 1] select n insert into Out;
from Tens select n insert into Out;
from Tens select n + 1 as n insert into Out;
insert into S values (1), (2);
select * from Out;
--| n
--| 10
--| 11
--| 1
--| 20
--| 21

-- A table that a query both reads and writes sees every earlier row of the batch.
define table Seen (n int);
from S[not ((Seen.n == n) in Seen)] insert into Fresh;
from Fresh insert into Seen;
insert into S values (7), (7), (8), (7);
select * from Fresh;
--| n
--| 7
--| 8

from Out insert into S;
--! would come back to it
