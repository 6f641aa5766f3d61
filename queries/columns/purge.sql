-- An idle group is forgotten, and so is an idle partition, whose waiting rows come out first.
define stream Clicks (name string, page string);
@purge(idle.period = '1 min')
from Clicks let nth = row_number() over (by name), seen = hash_set('string', add(page)) over (by name)
select name, nth, size(seen) as pages insert into Out;
@purge(idle.period = '1 min')
partition with (name of Clicks) begin
  from Clicks let n = count() over (every 10 rows) select name, n insert into Visits;
end;
insert into Clicks values ('ann', 'a'), ('bob', 'a');
advance clock by 40 sec;
insert into Clicks values ('bob', 'b');
advance clock by 40 sec;
insert into Clicks values ('ann', 'b'), ('bob', 'b');
select * from Out;
--| name | nth | pages
--| ann  | 1   | 1
--| bob  | 1   | 1
--| bob  | 2   | 2
--| ann  | 1   | 1
--| bob  | 3   | 2
select * from Visits;
--| name | n
--| ann  | 1
