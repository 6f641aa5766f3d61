-- Named windows, with their readers and joins.
define window Recent (n long, sym string, price double, tags string[]) length(7) output all events;
define window Lately (n long, sym string, note string) time(1500 ms) output expired events;
define window Batched (n long, sym string) timeBatch(1700 ms) output current events;
from Trades select n, sym, price, tags insert into Recent;
from Trades select n, sym, note insert into Lately;
from Trades select n, sym insert into Batched;
from Recent select sym, max(price) as high, sum(n) as total group by sym insert into Highs;
from Lately select n, note insert expired events into Gone;
from Batched select count() as held insert into Batches;
from Quotes join Recent on symbol == sym select lots, n, tags insert into Met;
from Recent as a join Batched as b on a.sym == b.sym select a.n as x, b.n as y insert into BothNamed;
partition with (sym of Recent) begin
  from Recent select sym, count() as held insert into Held;
end;
{{define "continued"}}
select * from Lately;
select * from Batched;
{{end}}
