-- A suspended view keeps its rows. It catches up on a stream, and is built again if a table has changed.
define stream S (k string, n int);
create table Names (k string primary key, name string);
insert into Names values ('a', 'Ann');
create materialized view V as select name, sum(n) as total from S join Names using (k) group by name;
create materialized view Above as select count(*) as names, max(total) as most from V;
insert into S values ('a', 1), ('b', 5);

alter query V suspend;
insert into S values ('a', 2);
select * from V;
--| name | total
--| Ann  | 1

alter query V resume;
select * from V;
--| name | total
--| Ann  | 3

alter query V suspend;
insert into Names values ('b', 'Bob');
alter table Names add column age int;
alter query V resume;
select * from Above;
--| names | most
--| 2     | 5
