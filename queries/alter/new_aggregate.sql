-- A new aggregate is computed from the rows in the window, and its column is added to the target.
define stream Trades (sym string, price double);
@info(name = 'recent')
from Trades#window.length(3) select avg(price) as mean insert into Stats;
insert into Trades values ('A', 50), ('A', 30), ('A', 10);

alter query recent as
from Trades#window.length(3) select avg(price) as mean, max(price) as high insert into Stats;

insert into Trades values ('A', 20);
select * from Stats;
--| mean | high
--| 50   | NULL
--| 40   | NULL
--| 30   | NULL
--| 20   | 30
