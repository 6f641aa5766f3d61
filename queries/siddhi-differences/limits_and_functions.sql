-- limit counts expired rows too, and the functions treat negative numbers and nulls as one would expect.
define stream S (a int, b int);
from S#window.lengthBatch(2) select a limit 1 insert expired events into Limited;
from S select maximum(a, b) as high, minimum(a, b) as low, convert(a, 'bool') as truth insert into Out;
insert into S values (-3, -7), (null, null), (1, 1), (1, 1);
select * from Limited;
--| a
--| -3
select * from Out limit 2;
--| high | low  | truth
--| -3   | -7   | false
--| NULL | NULL | NULL
