-- A batch window in a join holds its last batch, and each key of a partition its own.
define stream Quotes (sym string, bid int);
define stream Trades (sym string, qty int);
define table Names (sym string, name string);
insert into Names values ('A', 'Ark'), ('B', 'Bolt');

from Trades as t unidirectional join Quotes#window.lengthBatch(2) as q on t.sym == q.sym
select t.qty, q.bid insert into Batched;

partition with (sym of Quotes, sym of Trades) begin
  from Trades as t join Quotes#window.length(1) as q select t.qty, q.bid insert into Latest;
  from Trades as t join Names as n on t.sym == n.sym select n.name insert into Named;
end;

insert into Quotes values ('A', 1), ('B', 2), ('A', 3), ('A', 4), ('A', 5);
insert into Trades values ('A', 10), ('B', 20);

select * from Batched;
--| qty | bid
--| 10  | 3
--| 10  | 4

select * from Latest;
--| qty | bid
--| 10  | 5
--| 20  | 2

select * from Named;
--| name
--| Ark
--| Bolt

from Names as a join Names as b select a.sym insert into Bad;
--! neither side
from Trades as t join Names#window.length(2) as n select t.sym insert into Bad;
--! window
