define stream S (n int);
define function twice(n int) return int { n * 2 };
@info(name = 'doubler') from S select twice(n) as n insert into Out;
from Out insert into Copy;

drop stream S;
--! in use by query doubler
drop function twice;
--! in use by query doubler
drop table S;
--! drop stream S
drop stream freshet.rejected;
--! built in
drop query if exists nothing;

-- A query's target outlives it, with its rows and its readers.
insert into S values (1);
drop query doubler;
insert into S values (2);
select * from Copy;
--| n
--| 2

drop stream Out cascade;
select count(*) as n from freshet.queries;
--| n
--| 0

truncate S;
select count(*) as n from S;
--| n
--| 0
