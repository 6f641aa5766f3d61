-- Siddhi's joins of windows.
{{range $name, $join := pairs
  "Inner" "Trades#window.length(5) join Quotes#window.time(1200 ms) on sym == symbol"
  "Left" "Trades#window.time(900 ms) left outer join Quotes#window.length(4) on qty == lots"
  "Right" "Trades#window.lengthBatch(4) right outer join Quotes#window.length(2) on sym == symbol and price > bid"
  "Full" "Trades#window.sort(3, qty) full outer join Quotes[lots > 2]#window.timeBatch(1100 ms) on qty + 1 == lots"
  "OneWay" "Trades unidirectional join Quotes#window.unique:ever(symbol) on sym == symbol"
  "Scanning" "Trades#window.length(2) join Quotes#window.length(2) on price < bid"}}
from {{$join}} select n, note, bid, venue insert all events into {{$name}}Pairs;
from {{$join}} select sym, sum(qty) as a, sum(lots) as b, max(bid) as c group by sym insert into {{$name}}Totals;
{{end}}
from Trades#window.length(4) as a join Trades#window.time(1 sec) as b on a.sym == b.sym and a.n != b.n select a.n as x, b.n as y, b.tags insert into Self;
partition with (sym of Trades, symbol of Quotes) begin
  from Trades#window.length(2) join Quotes#window.length(2) select n, bid, count() as pairs insert into BySym;
end;
