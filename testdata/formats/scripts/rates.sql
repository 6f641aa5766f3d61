-- Each output rate, over rows, over groups and in a partition.
{{range $name, $rate := pairs
  "AllEvents" "all every 9 events" "AllTime" "every 1700 ms" "LastEvents" "last every 9 events" "LastTime" "last every 1700 ms"
  "FirstEvents" "first every 4 events" "FirstTime" "first every 1700 ms" "Snapshot" "snapshot every 1700 ms"}}
from Trades select n, note, tags output {{$rate}} insert into {{$name}}Rows;
from Trades select sym, sum(qty) as total group by sym output {{$rate}} insert into {{$name}}Groups;
from Trades#window.length(4) select n, doc output {{$rate}} insert all events into {{$name}}Window;
from Trades#window.time(2 sec) select qty, sum(n) as total group by qty output {{$rate}} insert into {{$name}}WindowGroups;
partition with (sym of Trades) begin
  from Trades select n, count() as seen output {{$rate}} insert into {{$name}}BySym;
end;
{{end}}
from Trades#window.length(4) select n, sum(qty) as total output snapshot every 1700 ms insert into SnapshotMixed;
from Trades#window.lengthBatch(5) select n output snapshot every 1700 ms insert into SnapshotBatch;
