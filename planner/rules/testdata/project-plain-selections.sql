define stream Trades (ts timestamp, sym string, price double, qty long);

from Trades select sym, price * qty as value insert into Out;
from Trades#window.length(10) select sym insert expired events into Out;
from Trades select sym having price > 1 insert into Out;
