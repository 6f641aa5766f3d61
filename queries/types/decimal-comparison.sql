-- Decimals compare by their exact value, whatever their scale: in where, in a join, in group by and in a key.
-- Expected values: PostgreSQL 15.
create table Paid (id int, first decimal(18,2), second decimal(18,2));
create table Due (id int, amount decimal(10,4));
insert into Paid values (1, 0.10, 0.20), (2, 1.10, 2.20), (3, 9999999999999999.98, 0), (4, 9999999999999999.99, 0);
insert into Due values (10, 0.3), (20, 3.3);

select id from Paid where first + second = 0.3;
--| id
--| 1

select p.id as paid, d.id as due from Paid p join Due d on d.amount = p.first + p.second order by 1;
--| paid | due
--| 1    | 10
--| 2    | 20

select count(distinct first) as n from Paid;
--| n
--| 4

select id from Paid where first > 9999999999999999.98;
--| id
--| 4

create table Keys (k decimal(18,2) primary key);
insert into Keys select first from Paid;
insert into Keys values (0.1);
--!
