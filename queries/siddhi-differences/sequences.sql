-- A sequence may end in +, and may have a count whose minimum is above 1.
define stream S (n int);
from every a=S[n == 0], b=S[n > 0]+ select b[0].n insert into Plus;
from every a=S[n == 0], b=S[n > 0]<2:3>, c=S[n < 0] select b[last].n insert into Counted;
insert into S values (0), (1), (-1), (0), (2), (3), (-1);
select * from Plus;
--| n
--| 1
--| 2
select * from Counted;
--| n
--| 3
