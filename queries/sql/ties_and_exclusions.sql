-- Rows that tie: at the end of a limit, and around the current row of a frame.
create table Scores (id int, team text, points int);
insert into Scores values (1, 'a', 9), (2, 'b', 7), (3, 'a', 7), (4, 'b', 7), (5, 'a', null), (6, 'b', 2);

select id, points from Scores order by points desc nulls last fetch first 2 rows with ties;
--| id | points
--| 1  | 9
--| 2  | 7
--| 3  | 7
--| 4  | 7

select id from Scores order by points offset 2 fetch next row with ties;
--| id
--| 3
--| 4

select distinct on (team, points) team, points from Scores order by team fetch first row with ties;
--| team | points
--| a    | 7
--| a    | 9
--| a    | NULL

-- The ties go on past the end of a batch.
select count(*) from (select n from generate_series(1, 20000) n order by n / 9000 fetch first 4096 rows with ties) t;
--| count
--| 8999

-- Each row beside its peers, without itself.
select id, avg(points) over (partition by team rows between unbounded preceding and unbounded following exclude current row) as others
from Scores order by id;
--| id | others
--| 1  | 7
--| 2  | 4.5
--| 3  | 9
--| 4  | 4.5
--| 5  | 8
--| 6  | 7

select id, array_agg(id) over (order by points groups 1 preceding exclude ties) as no_ties,
       array_agg(id) over (order by points range between 2 preceding and 2 following exclude group) as no_group
from Scores order by id;
--| id | no_ties   | no_group
--| 1  | {2,3,4,1} | {2,3,4}
--| 2  | {6,2}     | {1}
--| 3  | {6,3}     | {1}
--| 4  | {6,4}     | {1}
--| 5  | {1,5}     | NULL
--| 6  | {6}       | NULL

select id, first_value(id) over w, nth_value(id, 2) over w, last_value(id) over w, max(points) over w
from Scores
window w as (order by id rows between 1 preceding and 2 following exclude current row) order by id;
--| id | first_value | nth_value | last_value | max
--| 1  | 2           | 3         | 3          | 7
--| 2  | 1           | 3         | 4          | 9
--| 3  | 2           | 4         | 5          | 7
--| 4  | 3           | 5         | 6          | 7
--| 5  | 4           | 6         | 6          | 7
--| 6  | 5           | NULL      | 5          | NULL

-- A frame that slides past its exclusion holds the rows that a search for them finds.
create table Many as select n as id, n * 7 % 13 as k, n * n % 31 as v from generate_series(1, 200) n;
select count(*) as differences
from (select id, k, v, min(v) over (w range between 1 preceding and 2 following exclude ties) as least,
             sum(v) over (w range between 3 preceding and 1 preceding exclude group) as total
      from Many window w as (order by k)) a
where least <> (select min(v) from Many b where b.k between a.k - 1 and a.k + 2 and (b.k <> a.k or b.id = a.id))
   or total is distinct from (select sum(v) from Many b where b.k between a.k - 3 and a.k - 1);
--| differences
--| 0
