-- A decimal(p,s) is written with exactly s places and no exponent, and text is read with every digit.
-- Expected values: PostgreSQL 15.
create table Amounts (id int, v decimal(18,8));
insert into Amounts values (1, 1.5), (2, 0.00000001), (3, '1234567890.12345678'), (4, -0.000000001), (5, ' 1e3 ');

select id, v::text as text, to_jsonb(v)::text as json, 'EUR ' || v::decimal(12,2) as label from Amounts order by id;
--| id | text                | json                | label
--| 1  | 1.50000000          | 1.50000000          | EUR 1.50
--| 2  | 0.00000001          | 0.00000001          | EUR 0.00
--| 3  | 1234567890.12345678 | 1234567890.12345678 | EUR 1234567890.12
--| 4  | 0.00000000          | 0.00000000          | EUR 0.00
--| 5  | 1000.00000000       | 1000.00000000       | EUR 1000.00

insert into Amounts values (6, '1,5');
--!

select data_type, numeric_precision, numeric_scale from information_schema.columns
where table_name = 'amounts' and column_name = 'v';
--| data_type | numeric_precision | numeric_scale
--| numeric   | 18                | 8
