-- A row that feeds both sides is on the right first, so it finds itself.
define stream Ticks (ts long, sym string, kind string, px double);
from Ticks as a asof join Ticks as b on a.sym == b.sym select a.px, b.px as same insert into Same;
from Ticks[kind == 'trade'] as t asof join Ticks[kind == 'quote'] as q on t.sym == q.sym time ts
select t.px, q.px as quote insert into Priced;

insert into Ticks values (1, 'A', 'quote', 1.0), (2, 'A', 'trade', 2.0), (3, 'A', 'quote', 3.0);
select * from Same;
--| px | same
--| 1  | 1
--| 2  | 2
--| 3  | 3

select * from Priced;
--| px | quote
--| 2  | 1
