-- Any aggregate works over a sliding window, also those that judge the newest row against it.
define stream Trades (sym string, price double, qty int);
from Trades#window.length(3)
select price, median(price) as mid, wavg(price, qty) as vwap, rank(price) as pos, arg_max(sym, qty) as biggest,
       first(sym) as oldest, top_k(qty, 2) as sizes, distinctCount(sym) as names
insert into Out;

insert into Trades values ('A', 10, 1), ('B', 40, 3), ('A', 20, 4), ('C', 30, 1), ('C', 10, 3);

select * from Out;
--| price | mid | vwap  | pos | biggest | oldest | sizes | names
--| 10    | 10  | 10    | 1   | A       | A      | {1}   | 1
--| 40    | 25  | 32.5  | 2   | B       | A      | {3,1} | 2
--| 20    | 20  | 26.25 | 2   | A       | A      | {4,3} | 2
--| 30    | 30  | 28.75 | 2   | A       | B      | {4,3} | 3
--| 10    | 20  | 17.5  | 1   | A       | A      | {4,3} | 2
