-- Every aggregate, in tumbling windows.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates false}}
from Trades#window.tumble(ts, 4 sec) select window_start_time() as began, sym, {{.Select}} group by sym insert into {{.Name}};
{{end}}
