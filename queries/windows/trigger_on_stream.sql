-- A trigger may have the name of a stream whose one column is triggered_time long.
-- Rows are from Siddhi 5.1.
define stream Pulse (triggered_time long);
define trigger Pulse at every 2 sec;
from Pulse select count() as beats insert into Beats;

advance clock by 5 sec;
select * from Beats;
--| beats
--| 1
--| 2
