-- A view keeps the order of its select, and ties go by arrival.
define stream Scores (player string, points int);
create materialized view Board as select player from Scores order by points desc limit 3;
create materialized view Totals as select player, sum(points) as total from Scores group by player;
insert into Scores values ('a', 5), ('b', 9), ('c', 5), ('d', 5);
select * from Board;
--| player
--| b
--| a
--| c

-- A read by the group key finds its row, and still tests it.
select total from Totals where player = 'b';
--| total
--| 9

select count(*) from Totals where player = 'b' and total > 9;
--| count
--| 0

-- A streaming query joins a view as it joins a table.
define stream Logins (player string);
from Logins join Totals on Logins.player == Totals.player select Logins.player, total insert into Greetings;
insert into Logins values ('a');
insert into Scores values ('a', 2);
insert into Logins values ('a'), ('z');
select * from Greetings;
--| player | total
--| a      | 5
--| a      | 7

truncate Scores;
select count(*) from Totals;
--| count
--| 4

create view Plain as select 1 as one;
select matviewname, ispopulated, definition like 'select player%' as is_select from pg_matviews order by 1;
--| matviewname | ispopulated | is_select
--| Board       | t           | t
--| Totals      | t           | t

select relname, relkind from pg_class where relname in ('Board', 'Plain') order by 1;
--| relname | relkind
--| Board   | m
--| Plain   | v
