-- distinct, filter and order by work on every aggregate.
create table Trades (sym string, price double, qty long);
insert into Trades values ('B', 20, 1), ('A', 10, 9223372036854775807), ('B', 30, 2), ('C', null, 2);

select count(distinct sym) as names, sum(distinct qty) filter (where qty < 10) as small,
       string_agg(sym, '' order by price desc) as ranking, last(sym order by price nulls first) as dearest
from Trades;
--| names | small | ranking | dearest
--| 3     | 3     | CBBA    | B

select percentile_cont(array[0, 0.25, 1]) within group (order by price desc) as cuts,
       mode() within group (order by sym) as common, json_object_agg(sym, price) ->> 'B' as b
from Trades;
--| cuts       | common | b
--| {30,25,10} | B      | 30

-- A mean survives a sum that would not fit.
select avg(qty) as mean from Trades;
--| mean
--| 2305843009213693953
select sum(qty) from Trades;
--! out of range
