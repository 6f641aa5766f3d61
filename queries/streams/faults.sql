-- With @OnError(action = 'stream'), a row that fails in a query also goes to !S.
define function inverse(x int) return int { 12 % x };
@OnError(action = 'stream') define stream S (id string, x int);
from S select id, inverse(x) as y insert into Out;
from !S select id, _error is not null as explained insert into Faults;
from freshet.rejected select reason, count() as n group by reason insert into Tally;

insert into S values ('a', 5), ('b', 0), ('c', 7);
select * from Out;
--| id | y
--| a  | 2
--| c  | 5
select * from Faults;
--| id | explained
--| b  | true
select * from Tally;
--| reason | n
--| failed | 1

from !Out insert into More;
--! @OnError
