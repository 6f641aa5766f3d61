-- Writes from queries, where Siddhi's own tables lose rows or ignore set.
@PrimaryKey('sym') define table Totals (sym string, qty long);
@Index('sym') define table Log (sym string, qty int);
define stream Trades (sym string, qty int);
define stream Cancels (sym string);

from Trades update or insert into Totals set Totals.qty = Totals.qty + qty on Totals.sym == sym;
from Trades insert into Log;
from Cancels delete Log on Log.sym == sym;

insert into Trades values ('A', 1), ('A', 1), ('B', 5);
insert into Cancels values ('B');
insert into Trades values ('C', 2);

select * from Totals;
--| sym | qty
--| A   | 2
--| B   | 5
--| C   | 2

select * from Log;
--| sym | qty
--| A   | 1
--| A   | 1
--| C   | 2
