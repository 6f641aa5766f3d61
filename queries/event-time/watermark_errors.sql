-- A watermark that makes no sense is refused, and one that invites late rows gets a warning.
@watermark(delay = '1 sec') define stream A (ts timestamp);
--! needs the column
@watermark(column = 'tz') define stream A (ts timestamp);
--! has no column "tz"
@watermark(column = 'sym') define stream A (sym string);
--! cannot be a time
@watermark(column = 'ts', delay = '-1 sec') define stream A (ts timestamp);
--! delay of @watermark
@watermark(column = 'ts', idel = '1 sec') define stream A (ts timestamp);
--! no setting "idel"

@watermark(column = 'ts', delay = '0 sec') define stream A (ts long);
insert into A values (null), (9223372036854775807), (5), (4);
select reason from freshet.rejected;
--| reason
--| null time
--| time jump
--| late

from A#window.tumble(ts, interval '1 month 1 day') select count() as n insert into Out;
--! either whole months
from A#window.hop(ts, interval '1 month', 1 day) select count() as n insert into Out;
--! both be in months
from A#window.tumble(ts, 1 hour) with (hours = '9 to 5') select count() as n insert into Out;
--! not a period like 09:30-16:00
from A#window.tumble(ts, 1 hour) with (hours = '09:00-12:00,11:00-15:00') select count() as n insert into Out;
--! overlap
from A#window.tumble(ts, 1 hour) with (hours = '09:00-12:00', offset = 1 min) select count() as n insert into Out;
--! cannot go with offset
from A#window.gap(ts, 0 sec) select count() as n insert into Out;
--! above zero
