-- The right side may be a table, with filters, or a named cross-section.
define stream Orders (account int, qty int);
define table Limits (account long, cap int, active bool);
define stream Balances (account int, cash double);
from Balances cross section Latest by account;

from Orders as o lookup join Limits[active] as l on o.account == l.account select qty, cap insert into Active;
from Orders as o lookup join Limits as l on o.account == l.account with (match = 'all') select qty, cap insert into Caps;
from Orders as o lookup join Latest as b on o.account == b.account select qty, cash insert into Funded;

insert into Limits values (1, 10, true), (1, 20, true), (1, 30, false);
insert into Balances values (1, 5.0), (1, 6.0);
insert into Orders values (1, 1), (2, 2);
select * from Active;
--| qty | cap
--| 1   | 20
--| 2   | NULL

select * from Caps;
--| qty | cap
--| 1   | 10
--| 1   | 20
--| 1   | 30

select * from Funded;
--| qty | cash
--| 1   | 6
--| 2   | NULL
