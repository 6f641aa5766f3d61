-- A key with many rows in a table gives its last one, or that with the greatest time, among those that pass the filter.
define stream Ticks (sym int);
define table History (sym long, seq long, ts long);
insert into History select g % 2, g, case when g < 95 then g % 50 end from generate_series(1, 100) as g;
from Ticks lookup join History on Ticks.sym == History.sym select seq insert into Last;
from Ticks lookup join History on Ticks.sym == History.sym time History.ts select seq insert into Latest;
from Ticks lookup join History[seq < 40] on Ticks.sym == History.sym select seq insert into Filtered;

insert into Ticks values (0), (1), (2);
update History set sym = 0 where seq = 49;
delete from History where seq = 100;
insert into Ticks values (0);
select (select string_agg(coalesce(seq, -1)::text, ' ') from Last) as last,
       (select string_agg(coalesce(seq, -1)::text, ' ') from Latest) as latest,
       (select string_agg(coalesce(seq, -1)::text, ' ') from Filtered) as filtered;
--| last         | latest      | filtered
--| 100 99 -1 98 | 48 49 -1 49 | 38 39 -1 38
