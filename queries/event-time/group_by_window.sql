-- Rows are always grouped by their window, so naming it in group by changes nothing.
define stream Trades (ts long, sym string);
insert into Trades values (100, 'A'), (200, 'B'), (300, 'A'), (1100, 'A');

from Trades#window.tumble(ts, 1 sec)
select window_start_time() as bar, sym, count() as n
group by bar, window_end_time(), sym;
--| bar  | sym | n
--| 0    | A   | 2
--| 0    | B   | 1
--| 1000 | A   | 1
