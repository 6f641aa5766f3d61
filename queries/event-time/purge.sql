-- @purge stops fill for a group that has gone quiet.
define stream S (ts long, device string);
@purge(idle.period = '1 min')
from S#window.tumble(ts, 10) with (fill = true)
select window_start_time() as start, device, count() as n group by device insert into Filled;

insert into S values (1, 'old'), (11, 'new');
advance clock by 30 sec;
insert into S values (21, 'new');
advance clock by 30 sec;
insert into S values (31, 'new');

select * from Filled;
--| start | device | n
--| 0     | old    | 1
--| 10    | old    | 0
--| 10    | new    | 1
--| 20    | new    | 1

-- A purged partition's open windows and held rows are listed, not lost unseen.
define stream T (ts long, site string, device string);
@purge(idle.period = '1 min') partition with (site of T) begin
  from T#window.tumble(ts, 10) select device, count() as n group by device insert into Counts;
  from T cross section by device time ts trigger key count 3 or next 2 select count() as n insert into Complete;
end;
insert into T values (1, 'north', 'a'), (2, 'north', 'b');
advance clock by 1 min;

select reason, data ->> 'device' as device from freshet.rejected;
--~ reason    | device
--~ unmatched | a
--~ unmatched | b
--~ unmatched | b
