{{/* What every sample has around its script, which is the template "script". */}}
{{define "streams" -}}
{{block "onTrades" .}}{{end}}define stream Trades (ts timestamp, sent timestamp, n long, sym string, unused string, price double, qty int, flag bool, note string, tags string[], doc object);
{{block "onQuotes" .}}{{end}}define stream Quotes (quoted timestamp, symbol string, bid double, ignored long, lots long, venue string);
{{- end}}

{{/* The query file that a server starts with. */}}
{{define "file"}}{{end}}

{{define "before"}}
{{template "streams"}}
{{template "script"}}
{{rounds 14}}
{{block "checkpointed" .}}{{end}}
checkpoint;
{{rounds 2}}
{{block "logged" .}}{{end}}
{{rounds 1}}
{{end}}

{{define "after"}}
{{rounds 5}}
{{block "continued" .}}{{end}}
{{rounds 5}}
advance clock by 5 sec;
flush;
{{end}}
