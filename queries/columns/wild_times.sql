-- A time that no calendar holds is rejected. One that is only far ahead makes the rows after it late, and a warning names it.
define stream S (ts long);
from S time ts let n = count() over (every 1 sec) insert into Out;

insert into S values (1000), (9000000000000000000), (null), (99999999);
insert into S select 1000 + n from generate_series(1, 10) as n;

select reason, count(*) from freshet.rejected group by reason order by reason;
--| reason    | count
--| failed    | 1
--| late      | 10
--| null time | 1

select warning like '%ts = 99999999%' as named from freshet.operators where operator = 'let';
--| named
--| true
