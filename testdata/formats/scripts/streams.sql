-- What streams retain, in every type, and what the engine itself keeps: definitions, counters, row ids and the seed.
@retain(rows = 11) define stream ByRows (n long, note string);
@retain(time = '2 sec') define stream ByTime (n long, note string);
@retain(rows = 0) define stream Unretained (n long, note string, unread double);
@OnError(action = 'stream') define stream Risky (n long, qty int);
define stream Typed (a bool, b int, c long, d float, e double, f string, g timestamp, h date, i time, j interval, k object, l long[], m double[], o string[]);
define stream Emptied (n long);
define function remainder(x int) return int { 12 % x };
define function twice[expr] return long { data[0] * 2 };
define function label(sym string, qty int) return string { (sym ?? "none") + string(qty) };

from Trades select n, note insert into ByRows;
from Trades select n, note insert into ByTime;
from Trades select n, note, price insert into Unretained;
from Trades select n, qty insert into Risky;
from Trades select n insert into Emptied;
from Unretained#window.length(3) select n insert expired events into Pruned;
@info(name = 'divide') from Risky select n, remainder(qty - 3) as ratio insert into Ratios;
from !Risky select n, count() as faults insert into Faults;
from freshet.rejected select reason, count() as seen group by reason insert into Reasons;
from Trades select twice(n) as doubled, label(sym, qty) as name, row_id() as id, eventTimestamp() as stamp insert into Stamped;
from Trades select random() as chance, uuid() as id insert into Chances;
from Trades#window.lengthBatch(100) select count() as held insert into Flushed;
@info(name = 'dropped') from Trades select count() as seen insert into Outlived;
@info(name = 'early') from Trades select count() as seen insert into OutlivedEarly;
{{define "typed"}}
insert into Typed values
  (true, -2147483648, 9223372036854775807, 1.5, 'NaN', 'naïve ''text'' 世界', '1969-12-31 23:59:59.999999', '2024-02-29', '23:59:59.5', '1 day 2 hours',
   '{"a": [1, null]}', '{1,NULL,3}', '{}', '{"a,b","",NULL}'),
  (null, null, null, null, null, null, null, null, null, null, null, null, null, null),
  (false, 0, 0, '-Infinity', -0.0, '', '2024-03-04', '1900-01-01', '00:00', '-5 seconds', 'null', '{}', '{0.1}', '{}');
{{end}}
{{define "checkpointed"}}
{{template "typed"}}
drop query early;
{{end}}
{{define "logged"}}
{{template "typed"}}
flush Trades;
truncate Emptied;
drop query dropped;
@backfill from ByRows select sum(n) as total insert into Backfilled;
from Trades#window.length(3) select sum(n) as a, sum(qty) as b insert into DefinedInTheLog;
{{end}}
{{define "continued"}}
@backfill from ByTime select n, eventTimestamp() as stamp, row_id() as id insert into BackfilledLater;
select * from ByTime;
select * from Trades;
select * from Quotes;
select name, inputs, target, rows_in, rows_out, rejected from freshet.queries;
{{end}}
