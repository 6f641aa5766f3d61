-- A window need not keep a column that no aggregate reads. Each result still has
-- the note of its own row, and expired rows keep theirs where the query wants them.
define stream Readings (sensor string, note string, value int);

from Readings#window.length(2)
select note, sum(value * 2) as doubled, count() as n
group by sensor
insert into Totals;

from Readings#window.length(2)
select note, sum(value) as total
insert expired events into Gone;

insert into Readings values
  ('a', 'first', 1), ('a', null, null), ('b', 'third', 4), ('a', 'fourth', 8), ('a', 'fifth', 16);

select * from Totals;
--| note   | doubled | n
--| first  | 2       | 1
--| NULL   | 2       | 2
--| third  | 8       | 1
--| fourth | 16      | 1
--| fifth  | 48      | 2

select * from Gone;
--| note  | total
--| first | NULL
--| NULL  | 4
--| third | 8
