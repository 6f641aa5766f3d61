-- Two pipelines compute metrics for the same minutes, in any order. The equi join makes one row of them.
define stream Volume (minute timestamp, sym string, volume long);
define stream Spread (minute timestamp, sym string, spread double);

from Volume as v equi join Spread as s on v.sym == s.sym time minute
  with (garbage_size = 1, max_delayed_time = 5 min)
select * insert into Metrics;

insert into Volume values ('2026-03-02 09:31', 'A', 100), ('2026-03-02 09:30', 'A', 200), ('2026-03-02 09:30', 'B', 300);
insert into Spread values ('2026-03-02 09:30', 'A', 0.5), ('2026-03-02 09:31', 'A', 0.25), ('2026-03-02 09:40', 'A', 1.0);
select * from Metrics;
--| minute           | sym | volume | spread
--| 2026-03-02 09:30 | A   | 200    | 0.5
--| 2026-03-02 09:31 | A   | 100    | 0.25

-- The row that found no partner in time is listed whole.
select stream, reason, data->>'sym' as sym, data->>'volume' as volume from freshet.rejected;
--| stream | reason    | sym | volume
--| Volume | unmatched | B   | 300
