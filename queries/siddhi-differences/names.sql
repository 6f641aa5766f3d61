-- Names match in any letter case, so two that differ only in case are an error.
define stream Trades (Price double);
from TRADES select price insert into out;
insert into trades values (1.5);
select PRICE from Out;
--| price
--| 1.5
define stream Two (a int, A int);
--! "A" is repeated
define stream trades (other int);
--! already exists
