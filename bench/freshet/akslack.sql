define stream Trades (ts long, sym string, price double, volume long);

from Trades#reorder:akslack(ts, price)
select ts, sym, price, volume
insert into Out;
