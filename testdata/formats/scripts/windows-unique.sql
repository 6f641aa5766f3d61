-- Each unique window, alone with all its steps, under aggregates, and in a partition.
{{range $name, $window := pairs
  "Ever" "unique:ever(sym, flag)"
  "First" "unique:first(qty, sym)"
  "Time" "unique:time(qty, 1500 ms)"
  "Length" "unique:length(qty, 4)"
  "TimeBatch" "unique:timeBatch(sym, 1700 ms)"
  "LengthBatch" "unique:lengthBatch(qty, 6)"
  "FirstTimeBatch" "unique:firstTimeBatch(note, 1700 ms, 300)"
  "FirstLengthBatch" "unique:firstLengthBatch(qty, 6)"}}
from Trades#window.{{$window}} select n, note, tags, eventTimestamp() as stamp insert all events into {{$name}}Steps;
from Trades#window.{{$window}} select sym, sum(qty) as total, max(price) as high group by sym insert into {{$name}}Totals;
partition with (flag of Trades) begin
  from Trades#window.{{$window}} select flag, n, count() as held insert all events into {{$name}}ByFlag;
end;
{{end}}
from Trades#unique:deduplicate(qty, 1500 ms) select n insert into Deduplicated;
