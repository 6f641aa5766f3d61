-- Every aggregate, in a window join.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates false}}
from Quotes as q window join Trades as t on q.symbol == t.sym time q.quoted, t.ts between -2500 ms and 400 ms
select quoted, {{.Select}} insert into {{.Name}};
{{end}}
