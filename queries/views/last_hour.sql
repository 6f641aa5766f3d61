-- Rows leave a view by the clock, but not because the stream has stopped retaining them.
@retain(rows = 1) define stream Errors (ts timestamp, service string);
create materialized view Recent as
select service, count(*) as n from Errors where ts > now() - interval '1 hour' group by service;
create materialized view Ever as select count(*) as n from Errors;

insert into Errors values ('2019-12-31 23:10:00', 'db'), ('2019-12-31 23:50:00', 'db'), ('2019-12-31 23:20:00', 'web');
advance clock by 30 min;
select * from Recent;
--| service | n
--| db      | 1

select * from Ever;
--| n
--| 3
