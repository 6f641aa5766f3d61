-- Each sliding window, alone with all its steps, under aggregates, and in a partition.
{{range $name, $window := pairs
  "Length" "length(9)"
  "Empty" "length(0)"
  "Time" "time(1500 ms)"
  "TimeLength" "timeLength(1200 ms, 5)"
  "External" "externalTime(sent, 2 sec)"
  "Expression" "expression('sum(qty) < 40 and last.n - first.n < 12 and max(qty) + min(n % 4) < 12')"
  "ExpressionStamps" "expression('eventTimestamp(last) - eventTimestamp(first) < 1500')"
  "Sort" "sort(6, note, 'desc', price)"
  "Session" "session(600 ms)"
  "SessionByKey" "session(700 ms, sym)"
  "SessionLatency" "session(500 ms, sym, 300 ms)"
  "Frequent" "frequent(3, qty)"
  "FrequentRows" "frequent(4)"
  "Lossy" "lossyFrequent(0.2, 0.09, qty)"
  "Delay" "delay(1300 ms)"}}
from Trades#window.{{$window}} select n, note, tags, eventTimestamp() as stamp insert all events into {{$name}}Steps;
from Trades#window.{{$window}} select sym, sum(qty) as total, max(price) as high group by sym insert into {{$name}}Totals;
partition with (flag of Trades) begin
  from Trades#window.{{$window}} select flag, n, count() as held insert all events into {{$name}}ByFlag;
end;
{{end}}
