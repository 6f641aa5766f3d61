-- Every aggregate, over a window that rows leave in any order.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates true}}
from Trades#window.sort(7, qty, 'desc') select {{.Select}} insert into {{.Name}};
{{end}}
