-- One input of a merge is silent. freshet.operators names it, and max_wait bounds the wait for it.
define stream Orders (ts long, id int);
define stream Cancels (ts long, id int);
from Orders merge Cancels time ts with (max_wait = 2 sec) select id insert into Book;

insert into Orders values (1000, 1), (2000, 2);
advance clock by 1 sec;
select waiting_rows, waiting_for from freshet.operators where operator = 'merge';
--| waiting_rows | waiting_for
--| 2            | Cancels

advance clock by 1 sec;
select * from Book;
--| id
--| 1
--| 2

-- What the silent input then sends for the time that has passed is late.
insert into Cancels values (1500, 1);
select stream, reason from freshet.rejected;
--| stream  | reason
--| Cancels | late
