-- Each batch window, alone with all its steps, under aggregates, and in a partition.
{{range $name, $window := pairs
  "Length" "lengthBatch(9)"
  "LengthStreaming" "lengthBatch(9, true)"
  "Time" "timeBatch(1700 ms)"
  "TimeAligned" "timeBatch(1700 ms, 300)"
  "TimeStreaming" "timeBatch(1700 ms, true)"
  "External" "externalTimeBatch(sent, 2500 ms)"
  "ExternalTimeout" "externalTimeBatch(sent, 2500 ms, 0, 900 ms, true)"
  "Expression" "expressionBatch('sum(qty) < 45 and sum(n % 3) < 14')"
  "ExpressionIncluding" "expressionBatch('count() < 9', true)"
  "ExpressionStreaming" "expressionBatch('last.n - first.n < 9', true, true)"
  "Cron" "cron('*/2 * * * * ?')"
  "Batch" "batch()"
  "BatchOfTwo" "batch(2)"}}
from Trades#window.{{$window}} select n, note, tags, eventTimestamp() as stamp insert all events into {{$name}}Steps;
from Trades#window.{{$window}} select sym, sum(qty) as total, max(price) as high group by sym insert into {{$name}}Totals;
partition with (flag of Trades) begin
  from Trades#window.{{$window}} select flag, n, count() as held insert all events into {{$name}}ByFlag;
end;
{{end}}
