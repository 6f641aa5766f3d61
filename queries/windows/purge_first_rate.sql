-- @purge also forgets how many rows an idle group has had under "output first every n events".
define stream Alerts (site string, n int);
@purge(idle.period = '1 min')
from Alerts select site, n group by site output first every 3 events insert into Out;

insert into Alerts values ('idle', 1), ('busy', 2);
advance clock by 40 sec;
insert into Alerts values ('busy', 3);
advance clock by 40 sec;
insert into Alerts values ('idle', 4), ('busy', 5);

select n from Out;
--| n
--| 1
--| 2
--| 4
