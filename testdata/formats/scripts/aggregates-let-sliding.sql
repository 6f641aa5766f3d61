-- Every aggregate, in let columns with sliding windows.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates true}}
from Trades let {{.Over "w"}} window w as (by sym last 5 rows) select n, {{.Columns}} insert into {{.Name}};
{{end}}
