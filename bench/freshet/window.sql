define stream Trades (ts long, sym string, price double, volume long);
define stream Quotes (ts long, sym string, bid double, ask double);

from Trades as t window join Quotes as q on t.sym == q.sym time ts between -1 sec and 0 sec with (sort_by_time = true)
select t.ts, t.sym, count(bid) as quotes, max(bid) as best
insert into Out;
