-- Every aggregate, over a window of time, with the rows that expire.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates true}}
from Trades#window.time(2 sec) select {{.Select}} insert all events into {{.Name}};
{{end}}
