-- A decimal has up to 38 digits, as in Parquet, DuckDB and Flink: enough for a token's balance with 18 places.
-- Expected values: PostgreSQL 15.
create table Transfers (id int, amount decimal(38,18));
insert into Transfers values (1, 12345678901234567890.123456789012345678), (2, 0.000000000000000001), (3, '-12345678901234567890');

select id, amount::text as amount, (amount * 2)::text as twice from Transfers order by Transfers.amount;
--| id | amount                                   | twice
--| 3  | -12345678901234567890.000000000000000000 | -24691357802469135780.000000000000000000
--| 2  | 0.000000000000000001                     | 0.000000000000000002
--| 1  | 12345678901234567890.123456789012345678  | 24691357802469135780.246913578024691356

select sum(amount)::text as total from Transfers;
--| total
--| 0.123456789012345679

select (9223372036854775807::decimal(38,0) + 1)::text as past_bigint;
--| past_bigint
--| 9223372036854775808
