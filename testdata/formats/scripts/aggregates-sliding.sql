-- Every aggregate, over a window that rows leave oldest first.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates true}}
from Trades#window.length(11) select sym, {{.Select}} group by sym insert into {{.Name}};
{{end}}
