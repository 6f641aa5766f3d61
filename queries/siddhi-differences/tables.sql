-- Deleting the newest row loses nothing, an index hides no row, and set is obeyed and reads the old row.
define table Plain (n int);
@Index('k') define table Indexed (k int, n int);
@PrimaryKey('k') define table Keyed (k int, n int);
define stream S (k int, n int);
from S update or insert into Keyed set Keyed.n = Keyed.n + n on Keyed.k == k;
from S update Indexed set Indexed.n = Indexed.n + n on Indexed.k == k;

insert into Plain values (1), (2);
select 2 as n delete Plain on Plain.n == n;
insert into Plain values (3);
insert into Indexed values (1, 10), (1, 10);
insert into S values (1, 5), (1, 6);
select (select sum(n) from Plain) as plain, (select sum(n) from Indexed) as indexed, (select n from Keyed) as keyed;
--| plain | indexed | keyed
--| 4     | 42      | 11
