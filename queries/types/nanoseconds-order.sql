-- A timestamp(9) keeps nanoseconds: in its text, in comparisons, in order by and in group by.
-- Expected values: DuckDB's timestamp_ns.
define stream Ticks (id int, ts timestamp(9));
insert into Ticks values (1, '2024-05-06 09:30:00.000000900'), (2, '2024-05-06 09:30:00.000000100'),
  (3, '2024-05-06 09:30:00.000000501'), (4, '2024-05-06 09:30:00.000000100');

select id from Ticks order by ts, id;
--| id
--| 2
--| 4
--| 3
--| 1

select count(distinct ts) as n, substring(max(ts)::text, 1, 27) as newest from Ticks;
--| n | newest
--| 3 | 2024-05-06 09:30:00.0000009

select id from Ticks where ts > '2024-05-06 09:30:00.000000500' order by id;
--| id
--| 1
--| 3
