-- Each stream function. Those that hold rows are also in a partition.
{{range $name, $step := pairs
  "Bounded" "bounded(sent, 900 ms)"
  "BoundedTimeout" "bounded(sent, 3 sec, 1700 ms)"
  "Slack" "kslack(sent)"
  "SlackDiscarding" "kslack(sent, 2300, 500, true)"
  "Alpha" "akslack(sent, qty, 15)"
  "AlphaDiscarding" "akslack(sent, qty, 15, 2900, 800, true, 0.2, 0.8)"
  "Guard" "guard(n + ifThenElse(n > 24, 500, 0), 100, 12)"}}
from Trades#reorder:{{$step}} select n, note, tags, eventTimestamp() as stamp, row_id() as id insert into {{$name}};
partition with (flag of Trades) begin
  from Trades#reorder:{{$step}} select n, price insert into {{$name}}ByFlag;
end;
{{end}}
from Trades#reorder:akslack(sent, qty, 15) select n, beta0, beta1, beta2 insert into Betas;
from Trades#reorder:kslack(sent) insert into WholeRows;
from Trades#reorder:guard(sent, 1 hour)#reorder:bounded(sent, 700 ms)[qty > 2]#window.length(3) select sum(n) as total insert into Chained;
from Trades#pol2Cart(price, qty)#window.length(4) select sum(x) as x, sum(y) as y insert into Cartesian;
from Trades[n % 20 == 0]#log('seen') select n insert into Logged;
from Trades#str:tokenize(note, ' ')#window.length(5) select token, count() as held group by token insert into Tokens;
from Trades#json:tokenize(doc, '$.legs')#window.length(5) select jsonElement insert expired events into Legs;
from Trades#json:tokenizeAsObject(doc, '$.legs')#window.length(5) select jsonElement insert expired events into LegObjects;
