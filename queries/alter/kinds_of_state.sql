-- Joins, patterns, let columns and output rates keep what they hold through an edit.
define stream Trades (ts long, sym string, price double);
define stream Quotes (ts long, sym string, bid double);

@info(name = 'marked')
from Trades as t asof join Quotes as q on t.sym == q.sym select t.price, q.bid insert into Marked;
@info(name = 'rises')
from every a=Trades -> b=Trades[price > a.price + 100] select a.ts as since, b.price as high insert into Rises;
@info(name = 'means')
from Trades let slow = sum(price) over (last 3 rows) select slow insert into Means;
@info(name = 'pairs')
from Trades select price output every 5 events insert into Pairs;
@info(name = 'crossed')
from Trades#window.length(2) as t join Quotes#window.length(2) as q on t.sym == q.sym select count() as n insert into Crossed;

insert into Quotes values (1, 'A', 9);
insert into Trades values (2, 'A', 10), (3, 'A', 11);

alter query marked as
from Trades as t asof join Quotes as q on t.sym == q.sym select t.price, q.bid, t.price - q.bid as edge insert into Marked;
alter query rises as
from every a=Trades -> b=Trades[price > a.price + 9] select a.ts as since, b.price as high insert into Rises;
-- The shorter window is the new one, though it is numbered first.
alter query means as
from Trades let slow = sum(price) over (last 3 rows), fast = sum(price) over (last 2 rows) select slow, fast insert into Means;
alter query pairs as
from Trades select price output every 3 events insert into Pairs;
alter query crossed as
from Trades#window.length(2) as t join Quotes#window.length(2) as q on t.sym == q.sym
select count() as n, sum(t.price) as total insert into Crossed;

insert into Trades values (4, 'A', 20);

select * from Marked where edge is not null;
--| price | bid | edge
--| 20    | 9   | 11

select * from Rises;
--| since | high
--| 2     | 20

select * from Means where fast is not null;
--| slow | fast
--| 41   | 20

select count(*) as n from Pairs;
--| n
--| 3

-- The join's window had no use for the price, so the pair that it held has none.
select * from Crossed where total is not null;
--| n | total
--| 2 | 20

-- Rows that an output rate holds in other columns come out before the swap.
insert into Trades values (5, 'A', 21);
alter query pairs as from Trades select price, sym output every 3 events insert into Pairs;
select count(*) as n from Pairs;
--| n
--| 4
