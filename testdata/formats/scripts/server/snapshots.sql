{{define "file"}}
-- The snapshots of a query and of a partition, without a data directory.
{{template "streams"}}
@info(name = 'totals') @snapshot(dir = '.', every = 5)
from Trades#reorder:bounded(sent, 1 sec)#window.length(9) select sym, sum(qty) as a, sum(n) as b, to_array(note) as notes group by sym insert into Totals;
@info(name = 'marked') @snapshot(dir = '.', every = 1)
from Trades asof join Quotes on sym == symbol time ts, quoted select n, bid insert into Marked;
@info(name = 'rises') @snapshot(dir = '.', every = 1) partition with (sym of Trades) begin
  from Trades select n, max(qty) as high insert into #Highs;
  from every a=#Highs -> b=#Highs[n > a.n + 9] select a.n as x, b.n as y, b.high insert into Rises;
end;
{{end}}
{{define "before"}}{{rounds 14}}{{end}}
