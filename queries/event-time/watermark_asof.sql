-- An asof join answers once both watermarks have passed the trade, with no later quote of its symbol.
@watermark(column = 'ts') define stream Trades (ts timestamp, sym string);
@watermark(column = 'ts') define stream Quotes (ts timestamp, sym string, bid double);

from Trades as t asof join Quotes as q on t.sym == q.sym time ts select t.sym, bid insert into Priced;

insert into Trades values ('2019-12-30 09:30:05', 'RARE'), ('2019-12-30 09:30:20', 'BUSY');
insert into Quotes values ('2019-12-30 09:30:01', 'RARE', 3.5);
select count(*) as n from Priced;
--| n
--| 0

insert into Quotes values ('2019-12-30 09:30:04', 'RARE', 3.75), ('2019-12-30 09:30:06', 'BUSY', 90);
select * from Priced;
--| sym  | bid
--| RARE | 3.75
