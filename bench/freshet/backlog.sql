define stream Trades (ts long, sym string, price double, volume long);

from Trades#reorder:bounded(ts, 1000 sec)
select ts, sym, price, volume
insert into Out;
