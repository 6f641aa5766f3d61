-- Holdings at market: a new price revalues every holding, and a new holding is valued at once.
define stream Holdings (account string, sym string, qty int);
define stream Prices (sym string, px double);

from Holdings as h snapshot join Prices as p on h.sym == p.sym with (keep_left_duplicates = true)
select account, qty * px as worth insert into Worth;
from Holdings as h full snapshot join Prices as p on h.sym == p.sym with (keep_right_duplicates = true)
select account, px insert into History;

insert into Holdings values ('ann', 'A', 10);
insert into Prices values ('A', 2.0), ('A', 3.0);
insert into Holdings values ('bob', 'A', 1);
insert into Prices values ('A', 4.0);
select * from Worth;
--| account | worth
--| ann     | 20
--| ann     | 30
--| bob     | 3
--| ann     | 40
--| bob     | 4

select * from History;
--| account | px
--| ann     | NULL
--| ann     | 2
--| ann     | 3
--| bob     | 2
--| bob     | 3
--| bob     | 4
