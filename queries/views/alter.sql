-- A view keeps its state, and its columns, when what it reads gets a new column.
@retain(rows = 1) define stream S (k string, n int);
create materialized view Sums as select k, sum(n) as total from S group by k;
create materialized view Copied as select * from S;
insert into S values ('a', 1), ('a', 2);
alter stream S add column note string;
insert into S values ('a', 4, 'x');
select * from Sums;
--| k | total
--| a | 7

select * from Copied;
--| k | n
--| a | 1
--| a | 2
--| a | 4

-- A new select with the same columns is a change to those that follow the view.
create table T (n int);
insert into T values (1), (2), (3);
create materialized view Picked as select n from T where n < 3;
create materialized view Total as select sum(n) as total from Picked;
declare feed cursor for subscribe Picked;
fetch 2 from feed;
--| n | diff
--| 1 | 1
--| 2 | 1

create or replace materialized view Picked as select n from T where n > 1;
fetch 10 from feed;
--| n | diff
--| 1 | -1
--| 3 | 1

select * from Total;
--| total
--| 5

create or replace materialized view Picked as select n * 10 as n, 'more' as note from T;
delete from T where n = 1;
select * from Total;
--| total
--| 50
