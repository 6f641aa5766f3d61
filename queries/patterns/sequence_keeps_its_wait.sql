-- With every, a sequence that opens with an absence keeps the quiet time, whatever its later stages get.
-- The rows are those of Siddhi 5.1.
define stream Wind (knots int);
define stream Lifts (id int);
define stream Drops (id int);
from every (l=Lifts and not Wind[knots > 30] for 2 sec), d=Drops select l.id as lift, d.id as dropped insert into Calm;

advance clock by 3 sec;
insert into Lifts values (1);
advance clock by 200 ms;
insert into Drops values (2);
advance clock by 3 sec;
insert into Lifts values (3);
advance clock by 200 ms;
insert into Drops values (4);
select * from Calm;
--| lift | dropped
--| 1    | 2
--| 3    | 4
advance clock by 3 sec;
insert into Drops values (5);
advance clock by 200 ms;
insert into Lifts values (6);
advance clock by 200 ms;
insert into Drops values (7);
select * from Calm;
--| lift | dropped
--| 1    | 2
--| 3    | 4
--| 6    | 7
