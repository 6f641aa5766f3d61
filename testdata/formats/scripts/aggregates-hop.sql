-- Every aggregate, in hopping windows.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates false}}
from Trades#window.hop(ts, 4 sec, 2 sec) select window_end_time() as ended, sym, {{.Select}} group by sym insert into {{.Name}};
{{end}}
