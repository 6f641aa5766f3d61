-- Every aggregate, over a cross-section.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates true}}
from Trades cross section by sym, flag trigger every 900 ms select {{.Select}} insert into {{.Name}};
{{end}}
