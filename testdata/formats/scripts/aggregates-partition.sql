-- Every aggregate, in a partition.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

{{range aggregates true}}
partition with (sym of Trades) begin
  from Trades#window.length(5) select sym, {{.Select}} insert into {{.Name}};
end;
{{end}}
