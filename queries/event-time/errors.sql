-- A window that makes no sense is refused when the query is defined.
define stream S (ts long, day date, sym string);

from S#window.tumble(ts, 0 sec) select count() as n insert into Out;
--! above zero
from S#window.tumble(sym, 1 sec) select count() as n insert into Out;
--! cannot be a time
from S#window.tumble(ts) select count() as n insert into Out;
--! takes 2 arguments
from S#window.tumble(ts, 500 us) select count() as n insert into Out;
--! whole milliseconds
from S#window.tumble(day, 1 hour) select count() as n insert into Out;
--! whole days
from S#window.hop(ts, 1 sec, 2 sec) select count() as n insert into Out;
--! at most its length
from S#window.hop(ts, 1 day, 1 sec) select count() as n insert into Out;
--! the limit is 4096
from S#window.tumble(ts, 1 day) with (zone = 'Mars/Olympus') select count() as n insert into Out;
--! Mars/Olympus
from S#window.tumble(ts, 1 day) with (filled = true) select count() as n insert into Out;
--! no option "filled"
from S#window.tumble(ts, 1 day) select count() as n insert expired events into Out;
--! keeps aggregates, not rows
