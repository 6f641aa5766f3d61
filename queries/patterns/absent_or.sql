-- A reply, or five seconds without a heartbeat, whichever is first.
define stream Requests (id int);
define stream Replies (id int);
define stream Beats (id int);
from every q=Requests -> r=Replies[id == q.id] or not Beats[id == q.id] for 5 sec
select q.id, r is not null as replied insert into Outcomes;

insert into Requests values (1), (2), (3);
insert into Replies values (1);
insert into Beats values (3);
advance clock by 1 min;
insert into Replies values (2), (3);
select * from Outcomes;
--| id | replied
--| 1  | true
--| 2  | false
--| 3  | true
