-- Every aggregate, in an incremental aggregation.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates false}}
define aggregation {{.Name}} from Trades select sym, {{.Select}} group by sym aggregate by sent every sec, min;
{{end}}
