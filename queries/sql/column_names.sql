-- The columns of a result have the names that PostgreSQL gives them.
create table T (n int, tags text[]);
insert into T values (1, '{x}');

select n, t.n, n + 1, abs(n), n::text, '1'::int, tags[1], case when true then 1 end, case when true then 1 else n end from T t;
--| n | n | ?column? | abs | n | int4 | tags | case | n
--| 1 | 1 | 2        | 1   | 1 | 1    | x    | 1    | 1
select exists (select 1), array(select n from T), array[1], (select max(n) from T), coalesce(null, 1), 'a', null;
--| exists | array | array | max | coalesce | ?column? | ?column?
--| t      | {1}   | {1}   | 1   | 1        | a        | NULL

select n from T a, T b;
--! ambiguous
select T.n from T a;
--! from-clause
select * from T t (a, b, c);
--! 2 columns available
