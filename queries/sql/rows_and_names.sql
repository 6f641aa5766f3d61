-- Result columns have PostgreSQL's names (sql.md), which clients use to find them.
select extract(year from date '2024-05-06'), position('b' in 'abc');
--| extract | position
--| 2024    | 2

-- between works on rows, as the table of operators in expressions.md says.
create table Months (y int, m int);
insert into Months values (2023, 10), (2023, 12), (2024, 1), (2024, 3);

select y, m from Months where (y, m) >= (2023, 11) and (y, m) <= (2024, 2) order by y, m;
--| y    | m
--| 2023 | 12
--| 2024 | 1

select y, m from Months where (y, m) between (2023, 11) and (2024, 2) order by y, m;
--| y    | m
--| 2023 | 12
--| 2024 | 1

-- A column that a grouping set leaves out is null in that set's rows, even if it is a constant.
create table Sales (shop text, amount int);
insert into Sales values ('north', 5), ('south', 7);

select 'web' as channel, shop, sum(amount) as total from Sales group by rollup (1, 2);
--~ channel | shop  | total
--~ NULL    | NULL  | 12
--~ web     | south | 7
--~ web     | north | 5
--~ web     | NULL  | 12
