-- A misused aggregate is refused when the query is defined.
define stream S (sym string, price double);

from S select sum(sym) as x insert into Out;
--! sum needs a number, not sym of type string
from S select avg(price, 2) as x insert into Out;
--! wrong number of arguments
from S select percentile(price, 101) as x insert into Out;
--! a constant from 0 to 100
from S select top_k(price, price) as x insert into Out;
--! whole number
from S select max(sum(price)) as x insert into Out;
--! sum is an aggregate
from S[avg(price) > 1] select sym insert into Out;
--! avg is an aggregate
from S select section_time() as t insert into Out;
--! only in the selection of a cross section
from S select sum(price) as (a, b) insert into Out;
--! the number of results of sum is 1, not 2
from S select sym, count() as n group by 1 insert into Out;
--! one group of all rows
from S select sym limit -1 insert into Out;
--! zero or more
from S select sym order by 2 insert into Out;
--! not the position
select zscore(price) from S;
--! a value of its own
