-- @recent limits a query that runs once to the latest rows of each input.
define stream Readings (n int);
insert into Readings values (1), (2), (3);
insert into Readings values (4);

@recent(2) from Readings let total = prefix(sum(n));
--| n | total
--| 3 | 3
--| 4 | 7

@recent(100) from Readings[n < 2];
--| n
--| 1

@recent(0) from Readings;
--| n

@recent(many) from Readings;
--! the rows of @recent
