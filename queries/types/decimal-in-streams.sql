-- A decimal(p,s) stays exact in streaming queries: in a filter, a window's sum and a group's key.
-- Expected values: by the rule.
define stream Payments (amount decimal(12,2), fee decimal(12,2));
from Payments[amount + fee == 0.3] select amount insert into Matched;
from Payments#window.length(2) select sum(amount) as total insert into Totals;
from Payments select amount + fee as gross, count() as n group by amount + fee insert into Counts;

insert into Payments values (0.10, 0.20), (0.20, 0.05), (0.70, 0), (0.30, 0);

select amount::text as amount from Matched;
--| amount
--| 0.10
--| 0.30

select total::text as total from Totals;
--| total
--| 0.10
--| 0.30
--| 0.90
--| 1.00

select max(n) as n from Counts;
--| n
--| 2
