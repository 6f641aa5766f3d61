-- In a sequence, a row that fits the absent side of an or ends the attempt.
-- The rows are those of Siddhi 5.1.
define stream Calls (id int);
define stream Hangups (id int);
define stream Answers (agent string);
from c=Calls, not Hangups[id == c.id] for 4 sec or a=Answers select c.id, a.agent insert into Kept;

insert into Calls values (5);
advance clock by 1 sec;
insert into Hangups values (5);
advance clock by 1 sec;
insert into Answers values ('Lee');
advance clock by 10 sec;
select * from Kept;
--| id | agent
