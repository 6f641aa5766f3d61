-- `define macro name(parameters) as expression` names an expression that may hold aggregates, stream functions and
-- other macros. In any query, SQL too, a call stands for the body, with it and each argument in parentheses.
-- It is under the caller's `over`, unless the body has an `over` of its own.
-- Expected values from pandas.
define macro stochastic(x) as (x - min(x)) / (max(x) - min(x));
define macro momentum(x, n) as x / previous(x, n) - 1;
define macro momentum_bps(x) as 10000 * momentum(x, 1);
define macro moving_mean(id, x, n) as avg(x) over (by id last n rows);

define stream Closes (sym string, price double);
from Closes
let k = stochastic(price) over (by sym last 3 rows),
    bps = momentum_bps(price + 10) over (by sym),
    trend = moving_mean(sym, price, 2) - moving_mean(sym, price, 4)
select sym, k, bps, trend insert into Factors;
from Closes cross section by sym select sym, stochastic(price) as k insert into Across;

insert into Closes values ('A', 10), ('B', 50), ('A', 12), ('B', 48), ('A', 12), ('A', 9), ('A', 14), ('B', 48), ('A', 11);
select * from Factors;
--| sym | k    | bps            | trend
--| A   | NULL | NULL           | 0
--| B   | NULL | NULL           | 0
--| A   | 1    | 1000           | 0
--| B   | 0    | -333.333333333 | 0
--| A   | 1    | 0              | 0.666666666667
--| A   | 0    | -1363.63636364 | -0.25
--| A   | 1    | 2631.57894737  | -0.25
--| B   | 0    | 0              | -0.666666666667
--| A   | 0.4  | -1250          | 1

select * from Across;
--| sym | k
--| A   | 0
--| B   | 1

-- SQL can call a macro too, unless it has a window of its own.
define macro spread(x) as max(x) - min(x);
select sym, spread(price) as spread from Closes group by sym order by sym;
--| sym | spread
--| A   | 5
--| B   | 2
select moving_mean(sym, price, 2) from Closes;
--! has a window of its own
from Closes select moving_mean(sym, price, 1 + 1) insert into Wrong;
--! must be written out
from Closes select momentum(price) insert into Wrong;
--! takes 2 arguments
define macro dear() as price > 100;
--! no parameter "price"
define macro again(x) as again(x);
--! no function or earlier macro again
drop macro momentum;
--! in use

-- A column keeps the name of its macro, and the column behind a macro's window is hidden.
from Closes select *, moving_mean(sym, price, 2) insert into Means;
insert into Closes values ('C', 1), ('C', 2);
select * from Means;
--| sym | price | moving_mean
--| C   | 1     | 1
--| C   | 2     | 1.5
