-- A row can be compared with a subquery of one row.
create table Scores (game int, level int, points int);
insert into Scores values (1, 1, 50), (1, 2, 10), (2, 1, 30);

select * from Scores s where (level, points) = (select level, points from Scores where game = s.game order by 1 desc limit 1);
--| game | level | points
--| 1    | 2     | 10
--| 2    | 1     | 30

select game, (game, max(points)) < (select 1, 60) as below, (1, 2) = (select 1, 2 where false) as unknown from Scores group by game order by game;
--| game | below | unknown
--| 1    | true  | NULL
--| 2    | false | NULL

select (1, 2) = (select level, points from Scores);
--! more than one row
select (1, 2) = (select 1, 2, 3);
--! rows of 2 and 3 values
