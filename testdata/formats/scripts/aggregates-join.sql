-- Every aggregate, over a join of windows, where pairs may leave that never entered.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates false}}
from Trades#window.length(4) as t join Quotes#window.length(3) as q on t.sym == q.symbol
select {{.Select}} insert into {{.Name}};
{{end}}
