@shard(by = sym) define stream Trades (ts timestamp, sym string, price double, qty long);

from Trades select sym, sum(qty) as volume group by sym insert into Out;
from Trades select sum(qty) as volume insert into Out;
partition with (sym of Trades) begin from every a = Trades, b = Trades[price > a.price] select b.sym insert into Out; end;
