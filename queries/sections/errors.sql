-- A section that makes no sense is refused when the query is defined.
define stream S (ts long, sym string, px double);

from S cross section by sym trigger every 1 sec with (event_time = true) select sum(px) as x insert into Out;
--! event_time needs a time column
from S cross section by sym time ts with (event_time = true) select sum(px) as x insert into Out;
--! event_time
from S cross section by sym trigger every 0 sec select sum(px) as x insert into Out;
--! above zero
from S cross section by sym time ts trigger key count 0 select sum(px) as x insert into Out;
--! at least 1
from S cross section by sym time ts last batch only select sum(px) as x insert into Out;
--! needs trigger key count
from S#window.length(2) cross section by sym select sum(px) as x insert into Out;
--! from a window
from S cross section S by sym;
--! already exists
partition with (sym of S) begin from S cross section Latest by ts select sum(px) as x insert into Out; end;
--! cannot have a name
