-- A date or timestamp literal may be written in the common forms that have only one meaning.
select timestamptz '2024-07-01 09:30 America/New_York' as opening;
--| opening
--| 2024-07-01 13:30:00+00

select date '2024/01/02' as slashes;
--| slashes
--| 2024-01-02

select date 'Jan 5, 2024' as month_first, date '5 January 2024' as day_first;
--| month_first | day_first
--| 2024-01-05  | 2024-01-05

select timestamp '2024-01-01 3:04 PM' as afternoon;
--| afternoon
--| 2024-01-01 15:04:00

select date 'today' = current_date as today, timestamptz 'yesterday' < now() as yesterday;
--| today | yesterday
--| true  | true

-- In an interval, a bare number before a time of day counts days: the SQL standard's form, which Oracle exports.
select interval '3 days 4:05:06' as spelled_out;
--| spelled_out
--| 3 days 04:05:06

select interval '3 4:05:06' as short, interval '-1 02:00' as negative;
--| short           | negative
--| 3 days 04:05:06 | -1 days +02:00:00

select timestamptz '2024-05-01 00:00:00Z' + span::interval as due from (values ('10 12:00:00')) as v (span);
--| due
--| 2024-05-11 12:00:00+00

-- at time zone takes a common abbreviation, or an interval east of Greenwich.
select timestamptz '2024-01-15 12:00Z' at time zone 'EST' as shown;
--| shown
--| 2024-01-15 07:00:00

select timestamptz '2024-01-15 12:00Z' at time zone 'PST' as west, timestamptz '2024-01-15 12:00Z' at time zone 'JST' as east;
--| west                | east
--| 2024-01-15 04:00:00 | 2024-01-15 21:00:00

select timestamptz '2024-01-15 12:00Z' at time zone interval '5 hours 30 minutes' as shown;
--| shown
--| 2024-01-15 17:30:00

select timestamptz '2024-01-15 04:00 PST' as instant;
--| instant
--| 2024-01-15 12:00:00+00

-- A cast to timestamp(p), time(p) or interval(p) rounds to p digits of a second.
create table Hits (ts timestamptz);
insert into Hits values ('2024-01-01 10:00:00.2Z'), ('2024-01-01 10:00:00.6Z'), ('2024-01-01 10:00:01.123456Z');

select ts::timestamptz(0) as at_second, count(*) as hits from Hits group by 1 order by 1;
--| at_second              | hits
--| 2024-01-01 10:00:00+00 | 1
--| 2024-01-01 10:00:01+00 | 2

select max(ts)::timestamptz(3) as millis, time '10:00:00.6'::time(0) as clock, interval '1.6 seconds'::interval(0) as span
from Hits;
--| millis                     | clock    | span
--| 2024-01-01 10:00:01.123+00 | 10:00:01 | 00:00:02

-- A cast to timestamp without a zone, and what is computed from it, is a wall time (expressions.md).
select w at time zone 'Asia/Tokyo' as instant from (select timestamp '2024-01-01 12:00' as w) q;
--| instant
--| 2024-01-01 03:00:00+00

select w at time zone 'Asia/Tokyo' as instant from (values (timestamp '2024-01-01 12:00')) as v (w);
--| instant
--| 2024-01-01 03:00:00+00

select w at time zone 'America/New_York' as local_midnight
from generate_series(timestamp '2024-03-09', timestamp '2024-03-11', interval '1 day') as w order by 1;
--| local_midnight
--| 2024-03-09 05:00:00+00
--| 2024-03-10 05:00:00+00
--| 2024-03-11 04:00:00+00

select w at time zone 'Asia/Tokyo' as instant from unnest(array[timestamp '2024-01-01 12:00']) as w;
--| instant
--| 2024-01-01 03:00:00+00

select mode() within group (order by w) at time zone 'Asia/Tokyo' as instant from (values (timestamp '2024-01-01 12:00')) as v (w);
--| instant
--| 2024-01-01 03:00:00+00

-- A period with one unknown end still overlaps another that has its known end inside.
select (date '2024-01-05', null) overlaps (date '2024-01-01', date '2024-01-09') as inside,
       (date '2024-01-15', null) overlaps (date '2024-01-01', date '2024-01-09') as outside, interval '-1-6' as back;
--| inside | outside | back
--| true   | NULL    | -1 years -6 mons
