-- Siddhi's on-demand queries and changes run once.
@PrimaryKey('sym') define table Stock (sym string, price double, volume long);
define window Recent (sym string) length(2);

select 'A' as sym, 10.0 as price, 100L as volume insert into Stock;
select 'B' as sym, 20.0 as price, 200L as volume insert into Stock;
select 'C' as sym, 30.0 as price, 300L as volume update or insert into Stock on Stock.sym == sym;
select 5.0 as rise update Stock set Stock.price = Stock.price + rise on Stock.volume >= 200;
delete Stock on Stock.sym == 'A';

from Stock;
--| sym | price | volume
--| B   | 25    | 200
--| C   | 35    | 300

from Stock on sym == 'C' select price;
--| price
--| 35

-- The rows are one step, so aggregates, order and limit cover them all.
from Stock select sum(volume) as total;
--| total
--| 500

from Stock as s on s.price > 0 select sym order by sym desc limit 1;
--| sym
--| C

insert into Recent values ('A'), ('B'), ('C');
from Recent on sym != 'C';
--| sym
--| B
