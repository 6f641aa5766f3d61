-- order by and within group go with an aggregate of a streaming query.
define stream Trades (ts timestamp, venue string, price double);
from Trades#window.tumble(ts, 1 min)
select array_agg(price order by ts) as prices, string_agg(venue, '>' order by ts desc) as route,
       percentile_cont(0.75) within group (order by price) as upper, first(price order by ts) as open
insert into Bars;

insert into Trades values ('2024-03-25 09:30:05', 'X', 10), ('2024-03-25 09:30:01', 'Y', 20), ('2024-03-25 09:30:03', 'Z', 50);
flush;
select * from Bars;
--| prices     | route | upper | open
--| {20,50,10} | X>Z>Y | 35    | 20

from Trades#window.length(2) select last(venue order by price) as dearest, mode() within group (order by venue desc) as usual
insert into Recent;
insert into Trades values ('2024-03-25 09:31:00', 'X', 30), ('2024-03-25 09:31:01', 'Y', 10), ('2024-03-25 09:31:02', 'Z', 20);
select * from Recent;
--| dearest | usual
--| X       | X
--| X       | Y
--| Z       | Z
