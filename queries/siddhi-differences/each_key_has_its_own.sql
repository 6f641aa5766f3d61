-- Each key of a partition has its own timeBatch boundary and its own K.
define stream S (key string, ts long);
partition with (key of S) begin
  from S#window.timeBatch(1 sec) select key, currentTimeMillis() % 10000 as at insert into Batches;
  from S#reorder:akslack(ts, ts) insert into Ordered;
end;
insert into S values ('a', 100), ('a', 1), ('a', 101);
advance clock by 400 ms;
insert into S values ('b', 5), ('b', 6);
advance clock by 1 sec;
select distinct key, at from Batches;
--| key | at
--| a   | 1000
--| b   | 1400
select ts from Ordered where key = 'b';
--| ts
--| 5
--| 6
