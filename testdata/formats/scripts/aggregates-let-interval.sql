-- Every aggregate, in let columns with windows of time.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates true}}
from Trades time ts let {{.Over "w"}} window w as (by sym every 4 sec) select n, {{.Columns}} insert into {{.Name}};
{{end}}
