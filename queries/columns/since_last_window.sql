-- A window ends at a large trade that comes 200 seconds or more after the one that ended the last.
define stream Trades (ts long, volume long);
from Trades time ts since 1000
let n = count() over (until volume >= 1000 and since_last_window() >= 200 sec)
insert into Out;
insert into Trades values (0, 5000), (1000, 1000), (200999, 1000), (201000, 1000);
insert into Trades values (300000, 1), (401000, 1000), (402000, 1000);
select * from Out;
--| ts     | volume | n
--| 1000   | 1000   | 3
--| 200999 | 1000   | 3
--| 201000 | 1000   | 3
--| 300000 | 1      | 2
--| 401000 | 1000   | 2
