-- After akslack a query can read its settings by name. select * does not show them.
define stream S (ts long, x double);
from S#reorder:akslack(ts, x, 20, 5 sec, 100, true, 0.05, 0.9)
select beta0, beta1, beta2, beta3, beta4, beta5, beta6, beta7 insert into Given;
from S#reorder:akslack(ts, x) select beta2, beta3, beta4, beta5, beta6, beta7 insert into Defaults;
from S#reorder:akslack(ts, x)[beta0 > 0] insert into Plain;

insert into S values (7, 1.5);
select * from Given;
--| beta0 | beta1 | beta2 | beta3 | beta4 | beta5 | beta6 | beta7
--| 7     | 0     | 20    | 5000  | 100   | true  | 0.05  | 0.9
select * from Defaults;
--| beta2 | beta3 | beta4               | beta5 | beta6 | beta7
--| 10000 | -1    | 9223372036854775807 | false | 0.03  | 0.95
select * from Plain;
--| ts | x
--| 7  | 1.5

-- With equal values, theta is the share of a batch that keeps a sum within the error.
insert into S select 7 + g, 1.5 from generate_series(1, 20) as g;
select round(beta1, 3) as theta from Given where beta0 = 27;
--| theta
--| 0.989
