define stream Trades (ts long, sym string, price double, volume long);

from Trades#reorder:kslack(ts)
select ts, sym, price, volume
insert into Out;
