-- Unique windows hold at most one row of each key.
define stream Reads (tag string, n int);
from Reads#window.unique:ever(tag) select sum(n) as n insert into Ever;
from Reads#window.unique:first(tag) select n insert into Firsts;
from Reads#window.unique:time(tag, 1 sec) select n insert expired events into Gone;
from Reads#window.unique:length(tag, 2) select min(n) as n insert into Least;
from Reads#window.unique:lengthBatch(tag, 3) select n insert into LatestOfThree;
from Reads#window.unique:firstTimeBatch(tag, 1 sec) select n insert into FirstPerSecond;
from Reads#unique:deduplicate(tag, 1 sec) select sum(n) as n insert into Fresh;

insert into Reads values ('a', 1), ('b', 2);
insert into Reads values ('b', 4);
advance clock by 1 sec;
insert into Reads values ('a', 8), ('c', 16);
flush;

select * from Ever;
--| n
--| 1
--| 3
--| 5
--| 12
--| 28

select (select to_array(n) from Firsts) as firsts, (select to_array(n) from Gone) as gone, (select to_array(n) from Least) as least;
--| firsts   | gone    | least
--| {1,2,16} | {2,1,4} | {1,1,1,4,8}

select (select to_array(n) from LatestOfThree) as latest, (select to_array(n) from FirstPerSecond) as first, (select to_array(n) from Fresh) as fresh;
--| latest   | first      | fresh
--| {4,8,16} | {1,2,8,16} | {1,3,11,27}

from Reads#window.unique:time(1 sec) insert into Out;
--! the key must be a column
from Reads#window.length(1) with (fill = true) insert into Out;
--! fill
