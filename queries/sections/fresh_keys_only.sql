-- where can compare a key's row with the section's time, to leave out quotes that have gone stale.
-- The rows may come from a join with a table.
define stream Quotes (ts long, sym string, price double);
define table Weights (sym string, weight double);
insert into Weights values ('A', 1), ('B', 2);

from Quotes as q join Weights as w on q.sym == w.sym
cross section by q.sym time ts trigger per row
where ts > section_time() - 5 sec
select section_time() as at, sum(price * weight) as level
insert into Index;

insert into Quotes values (1000, 'A', 10), (2000, 'B', 20), (6500, 'B', 21), (7000, 'A', 11);

select * from Index;
--| at   | level
--| 1000 | 10
--| 2000 | 50
--| 6500 | 42
--| 7000 | 53
