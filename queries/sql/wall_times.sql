-- "at time zone" turns an instant into what a clock there shows, and such a wall time back into an instant.
create table Fills (ts timestamptz, day date, tod time);
insert into Fills values ('2024-03-10 03:30Z', '2024-03-09', '22:30'), ('2024-03-11 03:30Z', '2024-03-10', '23:30');

select date_trunc('day', ts at time zone 'America/New_York') at time zone 'America/New_York' as local_midnight from Fills;
--| local_midnight
--| 2024-03-09 05:00:00
--| 2024-03-10 05:00:00

select (day + tod) at time zone 'america/new_york' = ts as same from Fills;
--| same
--| true
--| true

-- A wall time stays one through a subquery and an aggregate.
select max(wall) at time zone 'Asia/Tokyo' as latest from (select ts at time zone 'Asia/Tokyo' as wall from Fills) t;
--| latest
--| 2024-03-11 03:30:00

select timestamp '2024-01-01 12:00' at time zone 'Asia/Tokyo' as a,
       make_timestamp(2024, 1, 1, 12, 0, 0) at time zone 'Asia/Tokyo' as b,
       make_timestamptz(2024, 1, 1, 12, 0, 0, 'Asia/Tokyo') as c,
       to_char(timestamp '2024-01-01 12:00'::timestamptz at time zone 'Asia/Tokyo', 'HH24') as d;
--| a                   | b                   | c                   | d
--| 2024-01-01 03:00:00 | 2024-01-01 03:00:00 | 2024-01-01 03:00:00 | 21
