-- An attempt that waits for an absence when its partition is purged is listed as rejected.
-- One that waits for a row is only forgotten.
define stream Beats (device string, n int);
@purge(idle.period = '1 min')
partition with (device of Beats) begin
  from every a=Beats -> not Beats for 5 min select a.device, a.n insert into Silent;
  from every a=Beats -> b=Beats[n < a.n] select a.device insert into Restarted;
end;

insert into Beats values ('pump', 1), ('pump', 2);
advance clock by 10 min;
select reason, data ->> 'a.device' as device, data ->> 'a.n' as n from freshet.rejected;
--| reason    | device | n
--| unmatched | pump   | 2
