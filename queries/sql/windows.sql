-- Window functions and their frames.
define stream Ticks (id int, sym text, ts timestamptz, size int);
insert into Ticks values
  (1, 'A', '2024-01-01 09:00:00', 10), (2, 'A', '2024-01-01 09:00:20', 30), (3, 'B', '2024-01-01 09:00:20', 5),
  (4, 'A', '2024-01-01 09:00:50', 30), (5, 'A', '2024-01-01 09:02:00', null), (6, 'B', '2024-01-01 09:02:30', 7),
  (7, 'A', '2024-01-01 09:02:40', 45);

select id, rank() over w, dense_rank() over w, percent_rank() over w, cume_dist() over w, ntile(3) over (order by id)
from Ticks window w as (order by size desc) order by id;
--| id | rank | dense_rank | percent_rank        | cume_dist           | ntile
--| 1  | 5    | 4          | 0.6666666666666666  | 0.7142857142857143  | 1
--| 2  | 3    | 3          | 0.3333333333333333  | 0.5714285714285714  | 1
--| 3  | 7    | 6          | 1                   | 1                   | 1
--| 4  | 3    | 3          | 0.3333333333333333  | 0.5714285714285714  | 2
--| 5  | 1    | 1          | 0                   | 0.14285714285714285 | 2
--| 6  | 6    | 5          | 0.8333333333333334  | 0.8571428571428571  | 3
--| 7  | 2    | 2          | 0.16666666666666666 | 0.2857142857142857  | 3

select id, lag(size) over w, lead(size, 2, -1) over w, lag(size, -1) over w as next, nth_value(size, 2) over w, last_value(size) over w
from Ticks window w as (partition by sym order by id) order by id;
--| id | lag  | lead | next | nth_value | last_value
--| 1  | NULL | 30   | 30   | NULL      | 10
--| 2  | 10   | NULL | 30   | 30        | 30
--| 3  | NULL | -1   | 7    | NULL      | 5
--| 4  | 30   | 45   | NULL | 30        | 30
--| 5  | 30   | -1   | 45   | 30        | NULL
--| 6  | 5    | -1   | NULL | 7         | 7
--| 7  | NULL | -1   | NULL | 30        | 45

-- Rows count rows, groups count runs of ties, and range measures the values.
select id, size,
       sum(size) over (order by size, id rows between 1 preceding and 1 following) as by_rows,
       sum(size) over (order by size groups between 1 preceding and current row) as by_groups,
       count(*) over (order by size desc range between 15 preceding and 3 following) as by_range
from Ticks order by id;
--| id | size | by_rows | by_groups | by_range
--| 1  | 10   | 47      | 17        | 2
--| 2  | 30   | 70      | 70        | 3
--| 3  | 5    | 12      | 5         | 3
--| 4  | 30   | 105     | 70        | 3
--| 5  | NULL | 45      | 45        | 1
--| 6  | 7    | 22      | 12        | 3
--| 7  | 45   | 75      | 105       | 1

select id, max(size) over (partition by sym order by ts range interval '1 minute' preceding) as recent,
       count(*) over (order by ts::time range between current row and interval '23 hours' following) as rest
from Ticks order by id;
--| id | recent | rest
--| 1  | 10     | 7
--| 2  | 30     | 6
--| 3  | 5      | 6
--| 4  | 30     | 4
--| 5  | NULL   | 3
--| 6  | 7      | 2
--| 7  | 45     | 1

-- A frame can be empty, and any aggregate works over one.
select id, array_agg(id) over (order by id rows between 3 preceding and 2 preceding) as before,
       min(size) over (order by id rows between 2 following and unbounded following) as later,
       first_value(id) over (order by id rows between 6 following and 9 following) as far,
       count(*) filter (where size > 9) over (order by id) as large
from Ticks order by id;
--| id | before | later | far  | large
--| 1  | NULL   | 5     | 7    | 1
--| 2  | NULL   | 7     | NULL | 2
--| 3  | {1}    | 7     | NULL | 2
--| 4  | {1,2}  | 7     | NULL | 3
--| 5  | {2,3}  | 45    | NULL | 3
--| 6  | {3,4}  | NULL  | NULL | 3
--| 7  | {4,5}  | NULL  | NULL | 4

-- Windows see groups, and a condition outside does not change what they see.
select sym, sum(size) * 100 / sum(sum(size)) over () > 50 as most from Ticks group by sym order by sym;
--| sym | most
--| A   | t
--| B   | f
select * from (select id, sym, row_number() over (partition by sym order by id) as n from Ticks) t where sym = 'A' and id > 4 order by id;
--| id | sym | n
--| 5  | A   | 4
--| 7  | A   | 5

select rank() from Ticks;
--! over
select sum(size) over (order by id rows -1 preceding) from Ticks;
--!
select sum(size) over (order by sym range 1 preceding) from Ticks;
--! not supported
select ntile(0) over () from Ticks;
--! greater than zero
