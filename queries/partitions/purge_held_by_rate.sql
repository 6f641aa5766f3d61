-- A row that an output rate still holds when its key is purged is listed, not lost unseen.
define stream Readings (site string, level int);

@purge(idle.period = '1 min')
partition with (site of Readings) begin
  from Readings output every 2 events insert into Pairs;
end;

insert into Readings values ('mill', 1), ('mill', 2), ('mill', 3);
advance clock by 2 min;

select reason, data from freshet.rejected;
--| reason    | data
--| unmatched | {"site":"mill","level":3}
