-- One row that fits both sides of an and completes the stage.
-- The rows are those of Siddhi 5.1.
define stream Starts (run int);
define stream Probes (id int, heat int, bar int);
from s=Starts -> h=Probes[heat > 90] and p=Probes[bar > 5]
select s.run, h.id as hot, p.id as pressed insert into Alarms;

insert into Starts values (1);
insert into Probes values (11, 20, 1), (12, 95, 8);
select * from Alarms;
--| run | hot | pressed
--| 1   | 12  | 12
insert into Probes values (13, 99, 9);
select * from Alarms;
--| run | hot | pressed
--| 1   | 12  | 12
