-- A value that enters a decimal(p,s) is rounded to s places, with ties away from zero. So do round and a cast to int.
-- Expected values: PostgreSQL 15.
create table Prices (id int, price decimal(8,2));
insert into Prices values (1, 1.005), (2, -1.005), (3, 2.499), (4, 0.004), (5, 0.25);

select id, price::text as kept, round(price)::text as whole, round(price, 1)::text as tenths,
       trunc(price, 1)::text as cut, price::int as as_int, floor(price * 100)::int as cents
from Prices order by id;
--| id | kept  | whole | tenths | cut  | as_int | cents
--| 1  | 1.01  | 1     | 1.0    | 1.0  | 1      | 101
--| 2  | -1.01 | -1    | -1.0   | -1.0 | -1     | -101
--| 3  | 2.50  | 3     | 2.5    | 2.5  | 3      | 250
--| 4  | 0.00  | 0     | 0.0    | 0.0  | 0      | 0
--| 5  | 0.25  | 0     | 0.3    | 0.2  | 0      | 25
