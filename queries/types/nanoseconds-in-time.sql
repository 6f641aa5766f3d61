-- Watermarks, reorder steps, windows and let keep nanoseconds. Expected values: by the rule.
define stream Ticks (id int, ts timestamp(9));
@watermark(column = 'ts', delay = '1 ms') define stream Marked (id int, ts timestamp(9));
from Ticks#reorder:bounded(ts, 1 sec) select id, ts insert into Ordered;
from Ordered#window.externalTime(ts, 1 sec) select id, count() as n insert into Sliding;
from Ordered time ts let n = count() over (last 1 sec), start = window_start_time() over (every 1 sec) select id, n, start insert into Columns;
from Ordered#window.tumble(ts, 1 sec) select window_start_time() as start, max(ts) as newest insert into Seconds;
from Marked#window.gap(ts, 1 sec) select window_end_time() as ended, count() as n insert into Sessions;

insert into Ticks values (2, '2024-05-06 09:30:00.000000200'), (1, '2024-05-06 09:30:00.000000100'),
  (3, '2024-05-06 09:30:01.000000150'), (4, '2024-05-06 09:30:01.000000200');
insert into Marked values (2, '2024-05-06 09:30:00.000000200'), (1, '2024-05-06 09:30:00.000000100'),
  (4, '2024-05-06 09:30:00.001000300'), (0, '2024-05-06 09:30:00.000000299'), (3, '2024-05-06 09:30:00.000000300');
flush;

select s.id, s.n, c.n as in_let, start from Sliding s join Columns c using (id) order by id;
--| id | n | in_let | start
--| 1  | 1 | 1      | 2024-05-06 09:30:00
--| 2  | 2 | 2      | 2024-05-06 09:30:00
--| 3  | 2 | 2      | 2024-05-06 09:30:01
--| 4  | 2 | 2      | 2024-05-06 09:30:01

select * from Seconds;
--| start               | newest
--| 2024-05-06 09:30:00 | 2024-05-06 09:30:00.0000002
--| 2024-05-06 09:30:01 | 2024-05-06 09:30:01.0000002

select array_agg(id) as ids, (select reason from freshet.rejected) as rejected from Marked;
--| ids       | rejected
--| {1,2,3,4} | late

select * from Sessions;
--| ended                       | n
--| 2024-05-06 09:30:01.0010003 | 4

-- They compare with plain timestamps, also with those outside their own range.
select count(*) as n from Ticks
where ts > timestamp '2024-05-06 09:30:01' and ts < timestamp '9999-01-01' and ts > '1000-01-01' and ts > date '2024-05-06';
--| n
--| 2

select (max(ts) - min(ts))::text as span, (min(ts) - max(ts))::text as back, min(ts) + (max(ts) - min(ts)) = max(ts) as closes,
       max(ts)::time(9)::text as clock, max(ts)::timestamp::text as plain, (min(ts) at time zone 'Asia/Tokyo')::text as wall
from Ticks;
--| span             | back              | closes | clock            | plain                  | wall
--| 00:00:01.0000001 | -00:00:01.0000001 | true   | 09:30:01.0000002 | 2024-05-06 09:30:01+00 | 2024-05-06 18:30:00.0000001+00

select epoch_ns(avg(ts - date_trunc('second', ts))) as mean, time_bucket('1 sec', min(ts)) as bucket from Ticks where id < 3;
--| mean | bucket
--| 150  | 2024-05-06 09:30:00

insert into Ticks values (5, '2262-06-01');
--! out of range for type timestamp(9)
