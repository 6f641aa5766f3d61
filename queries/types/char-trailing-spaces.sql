-- Spaces at the end of a char(n) do not count, so the padded text that other databases export still matches.
-- Expected values: PostgreSQL 15.
create table Customers (id int, segment char(10));
insert into Customers values (1, 'BUILDING  '), (2, 'BUILDING'), (3, 'MACHINERY ');

select id from Customers where segment = 'BUILDING' order by id;
--| id
--| 1
--| 2

select segment || '.' as name, length(segment) as size, count(*) as n from Customers group by segment order by 1;
--| name       | size | n
--| BUILDING.  | 8    | 2
--| MACHINERY. | 9    | 1
