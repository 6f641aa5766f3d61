-- A row on which an expression fails never fails the write. One from a stream is rejected.
define stream S (n int);
create materialized view FromStream as select 12 / n as share from S;
insert into S values (4), (0), (3);
select * from FromStream;
--| share
--| 3
--| 4

select query, stream, reason from freshet.rejected;
--| query      | stream | reason
--| FromStream | S      | failed

-- One from a table makes reads fail until it is gone, also those of the views above.
create table T (n int);
create materialized view FromTable as select 12 / n as share from T;
create materialized view Total as select sum(share) as total from FromTable;
insert into T values (4), (0);
select * from FromTable;
--! division by zero
select * from Total;
--! division by zero
update T set n = 6 where n = 0;
select * from Total;
--| total
--| 5

create materialized view One as select (select n from T) as n;
select * from One;
--! more than one row
delete from T where n = 4;
select * from One;
--| n
--| 6

-- What has no stable answer is refused.
create materialized view V as select random() from T;
--! no stable answer
create materialized view V as select n, now() from T;
--! cannot use the clock here
create materialized view V as with recursive r (n) as (select n from T union select n - 1 from r where n > 0) select * from r;
--! recursive
