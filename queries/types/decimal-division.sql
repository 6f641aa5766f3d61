-- A quotient of decimals is exact where it can be, and otherwise good to 16 digits. Its scale is left open here.
-- Expected values: PostgreSQL 15.
create table Orders (id int, price decimal(18,2), tick decimal(6,2));
insert into Orders values (1, 0.30, 0.10), (2, 4.35, 0.05), (3, 10.00, 3.00), (4, 1234567890123456.78, 2.00);

select id, floor(price / tick)::bigint as ticks, (price / tick)::decimal(18,2)::text as quotient from Orders order by id;
--| id | ticks           | quotient
--| 1  | 3               | 3.00
--| 2  | 87              | 87.00
--| 3  | 3               | 3.33
--| 4  | 617283945061728 | 617283945061728.39

select round(price / 3, 10)::text as third from Orders where id = 3;
--| third
--| 3.3333333333

select price / (tick - tick) from Orders;
--!
