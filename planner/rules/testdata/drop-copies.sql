define stream Trades (ts timestamp, sym string, price double, qty long);

from Trades#window.tumble(ts, 1 min) select window_start_time() as ts, sym, max(price) as high group by sym insert into Out;
