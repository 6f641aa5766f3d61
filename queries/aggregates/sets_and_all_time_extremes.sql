-- unionSet follows the window. minForever and maxForever also remember what has left it.
define stream S (ts long, tag string, x int);
from S#window.length(2)
select unionSet(createSet(tag)) as tags, sizeOfSet(unionSet(createSet(tag))) as n, maxForever(x) as record, bit_or(x, 8) as flagged
insert into Sliding;
from S#window.tumble(ts, 10) select tag, max(x) as high, maxForever(x) as record group by tag insert into Windows;
from S cross section by tag trigger per row select max(x) as high, maxForever(x) as record insert into Section;

insert into S values (1, 'a', 5), (11, 'b', 1);
insert into S values (21, 'a', 2), (22, 'a', 3);
flush;

select * from Sliding;
--| tags  | n | record | flagged
--| {a}   | 1 | 5      | 13
--| {a,b} | 2 | 5      | 9
--| {b,a} | 2 | 5      | 10
--| {a}   | 1 | 5      | 11

select * from Windows;
--| tag | high | record
--| a   | 5    | 5
--| b   | 1    | 1
--| a   | 3    | 5

select * from Section offset 2;
--| high | record
--| 2    | 5
--| 3    | 5
