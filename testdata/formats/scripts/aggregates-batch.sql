-- Every aggregate, over batches whose rows pass at once.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates false}}
from Trades#window.lengthBatch(19, true) select sym, {{.Select}} group by sym insert into {{.Name}};
{{end}}
