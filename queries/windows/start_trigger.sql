-- An app defines its triggers before its queries, so a query gets the row of a start trigger when it is defined.
define stream Beats (n int);
define table Limits (name string, most int);
define trigger Boot at 'start';
from Boot select 'orders' as name, 100 as most insert into Limits;

-- It gets no earlier rows of other streams.
insert into Beats values (1);
from Boot -> not Beats for 5 sec select 'no beat' as alarm insert into Alarms;
advance clock by 5 sec;

select * from Limits, Alarms;
--| name   | most | alarm
--| orders | 100  | no beat
