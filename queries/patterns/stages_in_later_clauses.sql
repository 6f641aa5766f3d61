-- Every clause after a pattern can name its stages, also beside the columns of a table.
define stream Trades (sym string, price double);
define table Watched (sym string);
insert into Watched values ('B');
insert into Trades values ('A', 10), ('B', 20), ('A', 30), ('B', 5);

from every a=Trades -> b=Trades select a.price, (Watched.sym == b.sym) in Watched as watched;
--| price | watched
--| 10    | true
--| 20    | false
--| 30    | true

from every a=Trades -> b=Trades select (Watched.sym == c.sym) in Watched as watched;
--! no input "c"

from every a=Trades -> b=Trades<1> let n = prefix(count()) over (by b[0].sym) select b.sym, n;
--| sym | n
--| B   | 1
--| A   | 1
--| B   | 2

from every a=Trades -> b=Trades<1> cross section by b[last].sym select sum(a.price) as total;
--| total
--| 50
