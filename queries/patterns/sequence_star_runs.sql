-- In 'every a*, b' the row that completes a match also starts the next run.
-- The rows are those of Siddhi 5.1.
define stream Tide (hour int, cm int);
from every up=Tide[up[last].cm is null or cm >= up[last].cm]*, down=Tide[cm < up[last].cm]
select up[0].hour as began, up[last].hour as top, down.hour as fell insert into Crests;

insert into Tide values (1, 50), (2, 30), (3, 80), (4, 60), (5, 20);
select * from Crests;
--| began | top | fell
--| 1     | 1   | 2
--| 2     | 3   | 4
--| 4     | 4   | 5
