-- The rows that a stream no longer has stay counted as missed. A partition is suspended as a whole.
@retain(rows = 2) define stream Orders (shop string, qty long);
@info(name = 'shops')
partition with (shop of Orders) begin
  @info(name = 'running') from Orders select shop, sum(qty) as total insert into Totals;
end;

insert into Orders values ('a', 1);
alter query running suspend;
--! part of partition shops
alter partition shops suspend;
insert into Orders values ('a', 10), ('a', 100), ('b', 5), ('a', 1000);
alter partition shops resume;

select * from Totals;
--| shop | total
--| a    | 1
--| b    | 5
--| a    | 1001
select suspended, missed_rows from freshet.queries;
--| suspended | missed_rows
--| NULL      | 2
