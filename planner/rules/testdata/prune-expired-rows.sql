define stream Trades (ts timestamp, sym string, price double, qty long);

from Trades#window.length(10) select ts, sum(price * qty) as turnover group by sym insert into Out;
-- The rejection of a failed row would show all its columns.
from Trades#window.length(10) select sum(convert(sym, 'long')) as total insert into Out;
