-- Forms of PostgreSQL that a query needs now and then.
create table Items (id int primary key, size int);
create table Marks (id int, mark text);
insert into Items values (1, 10), (2, 20), (3, 30);
insert into Marks values (1, 'old'), (3, 'new');

select id, size between symmetric 25 and 10 as inside,
       size not between symmetric 25 and 10 as outside
from Items order by id;
--| id | inside | outside
--| 1  | true   | false
--| 2  | true   | false
--| 3  | false  | true

select j.n, j.mark from (Items join Marks using (id)) as j (n) order by 1;
--| n | mark
--| 1 | old
--| 3 | new

with old as (select id from Marks where mark = 'old') update Items set size = size + 1 where id in (table old) returning *;
--| id | size
--| 1  | 11

with recursive odd (n) as (select 1 union all select n + 2 from odd where n < 5)
delete from Items using odd where id = n returning id;
--~ id
--~ 1
--~ 3

select (date '2024-01-01', date '2024-01-05') overlaps (date '2024-01-05', date '2024-01-09') as touching,
       (date '2024-01-01', interval '5 days') overlaps (date '2024-01-09', date '2024-01-05') as sharing;
--| touching | sharing
--| false    | true

select make_interval(days => 2, mins => 3) as named,
       date_trunc('hour', interval '1 day 02:30') as cut,
       1 + date '2024-02-28' as leap,
       interval '1 hour' + time '23:30' as wrapped,
       (interval '25 hours')::time as clock,
       date_part('mins', time '09:41') as minutes;
--| named           | cut            | leap       | wrapped  | clock    | minutes
--| 2 days 00:03:00 | 1 day 02:00:00 | 2024-02-29 | 00:30:00 | 01:00:00 | 41

-- In a cast, float has the precision of a double.
select 16777217::float::bigint as wide, 16777217::float(24)::bigint as narrow;
--| wide     | narrow
--| 16777217 | 16777216

select to_char(timestamp '2024-03-02 15:04:05.678', 'FMDDth DDTH Y YYY CC W J SSSS FF1 FF4 p.m.') as a,
       to_char(interval '1 day 30:05', 'DD HH24:MI') as b,
       to_date('2nd 03 2024', 'DDth MM YYYY') as c;
--| a                                             | b        | c
--| 2nd 02ND 4 024 21 1 2460372 54245 6 6780 p.m. | 01 30:05 | 2024-03-02

select to_char(-5, '99MI') || to_char(5, '99MI') || '.' as mi,
       to_char(5, '99S') || to_char(-5, '99PR') as signs,
       to_char(12.5, 'fm990.0%') as tight;
--| mi        | signs     | tight
--| ' 5- 5 .' | ' 5+ <5>' | 12.5%

select regexp_match('ab', '(a)(x)?') as groups,
       regexp_substr('a1b22c333', '[0-9]+', 3) as later,
       regexp_instr('a1b22c333', '[0-9]+', 1, 3) as third,
       regexp_count('a1b22', '[0-9]', 3) as digits;
--| groups   | later | third | digits
--| {a,NULL} | 22    | 7     | 2

select array_position(array[1, 2, 1], 1, 2) as again,
       array_fill(7, array[2]) as filled,
       quote_nullable(null::int) || quote_literal(5) as quoted;
--| again | filled | quoted
--| 3     | {7,7}  | 'NULL''5'''
