-- having tests a group's final row, and order by and limit see one window.
define stream Clicks (ts long, page string);
from Clicks#window.tumble(ts, 10)
select window_start_time() as start, upper(page) as name, count() as n
group by name having n < 3 order by n desc limit 1
insert into Out;

insert into Clicks values (1, 'a'), (2, 'A'), (3, 'a'), (4, 'b'), (5, 'c'), (6, 'C'), (11, 'b'), (12, 'a'), (20, 'a');

select * from Out;
--| start | name | n
--| 0     | C    | 2
--| 10    | B    | 1
