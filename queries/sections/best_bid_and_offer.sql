-- The best prices over all exchanges, after each quote, for the symbol that it concerns.
define stream Quotes (ts long, sym string, venue string, bid double, ask double);
from Quotes cross section by sym, venue time ts trigger per row with (updated_context_groups_only = true)
select section_time() as ts, sym, max(bid) as bid, arg_max(venue, bid) as at, min(ask) as ask
group by sym
insert into Best;

insert into Quotes values (1, 'A', 'x', 10, 12), (2, 'B', 'x', 50, 51), (3, 'A', 'y', 11, 13), (4, 'A', 'y', 9, 11);

select * from Best;
--| ts | sym | bid | at | ask
--| 1  | A   | 10  | x  | 12
--| 2  | B   | 50  | x  | 51
--| 3  | A   | 11  | y  | 12
--| 4  | A   | 10  | x  | 11
