-- Queries on the shards, and on their merged rows. No result depends on the order in which shards are merged.
{{define "onTrades"}}@shard(by = sym) {{end}}
{{define "onQuotes"}}@shard(by = symbol) {{end}}
from Trades select sym, sum(qty) as a, sum(n) as b group by sym insert into Totals;
from Trades#reorder:bounded(sent, 1 sec)#window.tumble(sent, 3 sec) select sym, window_start_time() as began, last(price) as close group by sym insert into Bars;
from Trades asof join Quotes on sym == symbol time ts, quoted select sym, n, bid insert into Marked;
partition with (sym of Trades) begin
  from every a=Trades -> b=Trades[qty > a.qty] select a.sym, a.n as x, b.n as y insert into Rises;
end;
@PrimaryKey('sym') define table Latest (sym string, b long);
from Totals[not (sym is null)] select sym, b update or insert into Latest on Latest.sym == sym;
from Marked select count() as seen insert into Merged;
define stream Unsharded (n long);
from Unsharded select sum(n) as total insert into InMain;
insert into Unsharded values (1);
{{define "logged"}}
insert into Unsharded values (20);
from Quotes select symbol, sum(lots) as lots group by symbol insert into DefinedInTheLog;
flush Quotes;
{{end}}
{{define "continued"}}
insert into Unsharded values (300);
{{end}}
