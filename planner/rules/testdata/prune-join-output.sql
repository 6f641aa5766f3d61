define stream Trades (ts timestamp, sym string, price double, qty long);
define stream Quotes (ts timestamp, sym string, bid double, ask double);

from Trades as t asof join Quotes as q on t.sym == q.sym time ts where price > bid select t.sym, sum(qty) as lifted group by t.sym insert into Out;
from Trades as t asof join Quotes as q on t.sym == q.sym time ts let spread = ask - bid select spread insert into Out;
