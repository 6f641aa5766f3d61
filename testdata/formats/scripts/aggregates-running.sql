-- Every aggregate, over all rows so far.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates false}}
from Trades select sym, {{.Select}} group by sym insert into {{.Name}};
{{end}}
