-- Adding, subtracting and multiplying decimal(p,s) values is exact, also with whole numbers and decimal literals.
-- Expected values: PostgreSQL 15, as text so that no tolerance hides a difference.
create table Lines (id int, price decimal(12,2), fee decimal(12,2), rate numeric(5,3), qty int);
insert into Lines values (1, 0.10, 0.20, 0.175, 3), (2, 19.99, 0.01, 0.070, 100), (3, -4.35, 4.35, 1.000, 7), (4, null, 1, 1, 1);

select id, (price + fee)::text as plus, (price - fee)::text as minus, (price * qty)::text as times from Lines order by id;
--| id | plus  | minus | times
--| 1  | 0.30  | -0.10 | 0.30
--| 2  | 20.00 | 19.98 | 1999.00
--| 3  | 0.00  | -8.70 | -30.45
--| 4  | NULL  | NULL  | NULL

select id, (price * rate)::text as tax, (price * 1.1)::text as raised, (-price)::text as negated, (price % 0.03)::text as rest
from Lines order by id;
--| id | tax      | raised | negated | rest
--| 1  | 0.01750  | 0.110  | -0.10   | 0.01
--| 2  | 1.39930  | 21.989 | -19.99  | 0.01
--| 3  | -4.35000 | -4.785 | 4.35    | 0.00
--| 4  | NULL     | NULL   | NULL    | NULL
