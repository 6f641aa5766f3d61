-- A streaming query follows Siddhi's rules for nulls, overflow and division; SQL follows PostgreSQL's.
define stream Pairs (a int, b int, s string);

from Pairs
select a + b as total, a / b as quotient, a != b as differ, not (a < b) as not_less,
       a not between 0 and 5 as outside, a not in (1, 2) as other, s not like 'x%' as unlike, convert(s, 'int') as n
insert into Out;

insert into Pairs values (7, 2, '12'), (2147483647, 1, 'x1'), (1, 0, '1.5'), (null, null, null);

select * from Out;
--| total       | quotient   | differ | not_less | outside | other | unlike | n
--| 9           | 3          | true   | true     | true    | true  | true   | 12
--| -2147483648 | 2147483647 | true   | true     | true    | true  | false  | NULL
--| 1           | NULL       | true   | true     | false   | false | true   | NULL
--| NULL        | NULL       | true   | true     | false   | false | false  | NULL

select a + b from Pairs;
--! out of range

select s::int from Pairs;
--! "x1" is not a valid int

-- What a condition does not reach cannot fail.
select b <> 0 and a / b > 2 as steep, case when b = 0 then -1 else a % b end as rest, coalesce(a, 1 / b) as known from Pairs;
--| steep | rest | known
--| true  | 1    | 7
--| true  | 0    | 2147483647
--| false | -1   | 1
--| NULL  | NULL | NULL

select 1 in (2, null) as unknown, 9 not in (1, 2, 3, 4, 5, 6, 7, null) as also_unknown, (1, 2) < (1, 3) as by_row,
       2 > all(array[0, 1]) as above, 'NaN'::double > 1e308 as nan_last, round(2.5) as up, round(2.5::double) as even;
--| unknown | also_unknown | by_row | above | nan_last | up | even
--| NULL    | NULL         | true   | true  | true     | 3  | 2

from Pairs select uper(s) as loud insert into Broken;
--! there is no function uper

from Pairs[s > a] select a insert into Broken;
--! operator > does not apply to string and int
