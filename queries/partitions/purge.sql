-- @purge forgets a key that has been idle, with all its state. It then starts afresh.
define stream Readings (sensor string, value int);
@purge(idle.period = '1 hour')
partition with (sensor of Readings) begin
  from Readings select sensor, count() as n insert into Counts;
  from Readings#window.timeBatch(2 hours) select sensor, sum(value) as total insert into Totals;
end;

insert into Readings values ('a', 1), ('b', 1);
advance clock by 45 min;
insert into Readings values ('b', 2);
advance clock by 45 min;
insert into Readings values ('a', 4), ('b', 4);
advance clock by 45 min;
select * from Counts;
--| sensor | n
--| a      | 1
--| b      | 1
--| b      | 2
--| a      | 1
--| b      | 3
select * from Totals;
--| sensor | total
--| b      | 7
