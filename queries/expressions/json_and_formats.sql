-- Reaching into objects, and turning times and numbers into text and back.
define table Events (body object);
insert into Events values ('{"device": {"id": "d1", "temps": [20.5, 21]}, "ok": true}');

select body -> 'device' ->> 'id' as id, (body #>> '{device,temps,-1}')::double as latest, (body -> 'ok')::bool as ok,
       body ->> 'nope' as absent, body @> '{"device": {"temps": [21]}}' as has_21
from Events;
--| id | latest | ok   | absent | has_21
--| d1 | 21     | true | NULL   | true

select to_char(1234.5, 'FM9,990.00') as grouped, to_char(-0.5, '990.9') as padded, to_char(7, '000') as zeros, to_char(1234, '99') as too_wide,
       to_char(date '2024-03-04', 'FMDay, FMDD FMMonth "week" IW') as spelled;
--| grouped  | padded   | zeros  | too_wide | spelled
--| 1,234.50 | '  -0.5' | ' 007' | ' ##'    | Monday, 4 March week 10

-- Clocks in Berlin skip 02:30 in March and show it twice in October.
select from_zone('2024-03-31 02:30', 'Europe/Berlin') as skipped, from_zone('2024-10-27 02:30', 'Europe/Berlin') as repeated,
       date_trunc('hour', timestamptz '2024-10-27 00:30Z', 'Europe/Berlin') as first_pass,
       parse_time('4 Mar 2024 1:05 PM +0200', 'd MMM yyyy h:mm a Z') as parsed;
--| skipped             | repeated            | first_pass          | parsed
--| 2024-03-31 01:30:00 | 2024-10-27 01:30:00 | 2024-10-27 00:00:00 | 2024-03-04 11:05:00

select to_date('2023-02-29', 'YYYY-MM-DD');
--! out of range

select now() at time zone 'Mars/Olympus';
--! there is no time zone
