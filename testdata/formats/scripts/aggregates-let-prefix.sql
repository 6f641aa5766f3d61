-- Every aggregate, in let columns over the rows so far.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates true}}
from Trades let {{.Prefix "(by sym)"}} select n, {{.Columns}} insert into {{.Name}};
{{end}}
