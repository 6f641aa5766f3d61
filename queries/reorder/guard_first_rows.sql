-- The first rows are judged against each other, so a wild one among them does not set the time.
define stream S (key string, ts long);
partition with (key of S) begin
  from S#reorder:guard(ts, 1 hour) insert into Out;
end;

insert into S values ('first', 99999999999), ('first', 1000), ('first', 1010);
insert into S values ('two', 99999999999), ('two', 99999999998), ('two', 1000);
select * from Out;
--| key   | ts
--| first | 1000
--| first | 1010
--| two   | 1000
select data ->> 'key' as key, reason from freshet.rejected;
--| key   | reason
--| first | time jump
--| two   | time jump
--| two   | time jump

-- A row that no other follows passes once the clock has gone on by a jump.
insert into S values ('alone', 5);
advance clock by 59 min;
select count(*) as n from Out where key = 'alone';
--| n
--| 0
advance clock by 1 min;
select count(*) as n from Out where key = 'alone';
--| n
--| 1
