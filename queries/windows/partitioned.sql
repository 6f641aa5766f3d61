-- Each key of a partition has its own batch boundaries and its own rate.
define stream Clicks (visitor string, n int);
partition with (visitor of Clicks) begin
  from Clicks#window.timeBatch(1 sec)
  select visitor, sum(n) as total, currentTimeMillis() % 10000 as at_ms insert into Batches;
  from Clicks select visitor, n output last every 2 events insert into Seconds;
end;

insert into Clicks values ('ana', 1);
advance clock by 400 ms;
insert into Clicks values ('bo', 2), ('ana', 4);
advance clock by 5 sec;
insert into Clicks values ('bo', 8);
advance clock by 1 sec;

select * from Batches;
--| visitor | total | at_ms
--| ana     | 5     | 1000
--| bo      | 2     | 1400
--| bo      | 8     | 6400

select * from Seconds;
--| visitor | n
--| ana     | 4
--| bo      | 8
