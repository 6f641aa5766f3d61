-- What a join refuses, and what it says.
define stream L (ts long, sym string, n int);
define stream R (ts long, stamp timestamp, sym string, val double);
define table T (sym string, cap int);

from L asof join R on sym == sym time ts select n insert into Out;
--! same side
from L asof join R on L.sym == R.sym and L.ts >= R.ts select n insert into Out;
--! only equalities
from L asof join R on L.sym == R.val time ts select n insert into Out;
--! L.sym is string and R.val is double
from L asof join R time ts, stamp select n insert into Out;
--! one type
from L asof join R time sym select n insert into Out;
--! cannot be a time
from L asof join R time ts select vall insert into Out;
--! vall
from L asof join R#window.length(5) time ts select n insert into Out;
--! cannot have a window
from L asof join T on L.sym == T.sym select n insert into Out;
--! needs two streams
from L asof join R time ts with (tolerance = -1 sec) select n insert into Out;
--! tolerance
from L asof join R time ts with (tolerance = 400000 days) select n insert into Out;
--! at most 1000 years
from L asof join R time ts with (ttl = 0 sec) select n insert into Out;
--! ttl
from L asof join R with (sort_by_time = true) select n insert into Out;
--! sort_by_time needs a time column
from L equi join R on L.sym == R.sym select n insert into Out;
--! needs a time column
from L left semi join R on L.sym == R.sym time ts select n insert into Out;
--! takes no time
from L lookup join R on L.sym == R.sym time L.ts select n insert into Out;
--! right side
from L lookup join R on L.sym == R.sym with (match = 'all', is_inner_join = false) select n insert into Out;
--! is_inner_join
from L lookup join R on L.sym == R.sym with (garbage_size = 10) select n insert into Out;
--! garbage_size
from L snapshot join R on L.sym == R.sym with (match = 'first') select n insert into Out;
--! match
from L window join R time ts between 1 sec and 0 sec select n insert into Out;
--! before
from L window join R time ts since previous with (timeout_trigger = true) select n insert into Out;
--! needs a max_delayed_time
from L window join R since previous with (closed = 'right') select n insert into Out;
--! closed
from L window join R time ts since previous with (sort_by_time = true, max_delayed_time = 1 sec) select n insert into Out;
--! sort_by_time
