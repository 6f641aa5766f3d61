-- A value with too many digits for its decimal(p,s) is an error, and the statement changes nothing.
-- Expected values: PostgreSQL 15.
create table Fees (id int primary key, fee decimal(5,2));
insert into Fees values (1, 999.99), (2, -999.994);

insert into Fees values (3, 1), (4, 1000);
--!

insert into Fees values (5, 999.995);
--!

update Fees set fee = fee * 2;
--!

select 123456.7::numeric(5,2);
--!

select id, fee::text as fee from Fees order by id;
--| id | fee
--| 1  | 999.99
--| 2  | -999.99

select sum(abs(fee))::text as total from Fees;
--| total
--| 1999.98
