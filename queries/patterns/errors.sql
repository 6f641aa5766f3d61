define stream S (x int, y int);
from a=S -> b=S select x insert into Out;
--! "x" is ambiguous
from a=S -> b=S select c.x insert into Out;
--! no input "c"
from a=S[x > b.x] -> b=S select a.x insert into Out;
--! later stage
from a=S<:3> select a[0].x insert into Out;
--! matches without any row
from a=S<1:> -> b=S select a[1000].x insert into Out;
--! first and the last 1000 rows
from a=S#window.length(2) -> b=S select a.x insert into Out;
--!
