-- A column of a count without an index is that of its first row. Siddhi gives a list.
define stream Tries (pin int, ok bool);
from bad=Tries[not ok]<2:5> -> Tries[ok] within 1 min select bad.pin insert into Guessed;

insert into Tries values (1111, false), (2222, false), (3333, true);
select * from Guessed;
--| pin
--| 1111
