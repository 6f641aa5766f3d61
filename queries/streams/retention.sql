-- A stream keeps its latest rows for SQL. Queries still see every row.
@retain(rows = 3) define stream Few (n int);
@retain(time = '1 min') define stream Recent (n int);
@retain(bytes = 40) define stream Small (word string);
from Few select sum(n) as total insert into Totals;

insert into Few select g from generate_series(1, 10000) as g;
select * from Few;
--| n
--| 9998
--| 9999
--| 10000
select max(total) as total from Totals;
--| total
--| 50005000

insert into Recent values (1);
advance clock by 30 sec;
insert into Recent values (2);
advance clock by 30 sec;
select * from Recent;
--| n
--| 2

-- A value counts as 8 bytes, and a text also by its length.
insert into Small values ('twelve bytes'), ('ten bytes.'), ('two');
select * from Small;
--| word
--| ten bytes.
--| two

@retain(row = 3) define stream Wrong (n int);
--! did you mean "rows"
