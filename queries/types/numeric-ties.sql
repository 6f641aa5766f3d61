-- A tie of a numeric rounds away from zero (expressions.md), wherever the numeric comes from.
-- Expected values: PostgreSQL 15.
select round(2.5) as tie, round(2.5::double precision) as of_a_double;
--| tie | of_a_double
--| 3   | 2

select round(extract(epoch from interval '150 seconds') / 60) as minutes,
       extract(epoch from timestamptz '1970-01-01 00:00:10.5Z')::bigint as seconds;
--| minutes | seconds
--| 3       | 11

select v, round(v) as rounded, v::int as whole from (values (0.5), (2.5), (-4.5)) as q (v) order by v;
--| v    | rounded | whole
--| -4.5 | -5      | -5
--| 0.5  | 1       | 1
--| 2.5  | 3       | 3

select round(v) as rounded from generate_series(0.5, 2.5) as v order by 1;
--| rounded
--| 1
--| 2
--| 3
