-- In a silence time runs on and raises an alert. Any arrival ends that, even a late one.
@watermark(column = 'ts', delay = '1 sec', idle = '3 sec') define stream Beats (ts long);
from every a=Beats -> not Beats for 10 sec select a.ts insert into Silent;

insert into Beats values (0);
advance clock by 8 sec;
select input, idle from freshet.watermarks;
--| input   | idle
--| clients | t
insert into Beats values (-5000);
advance clock by 10 sec;
select count(*) from Silent;
--| count
--| 0

advance clock by 1 sec;
select * from Silent;
--| ts
--| 0
