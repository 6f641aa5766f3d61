-- A stream and a table gain a column while queries run. A running select * keeps its columns.
define stream Readings (sensor string, celsius double);
create table Sensors (sensor text primary key);
from Readings#window.length(2) select * insert into Copies;
from Readings select count() as n insert into Counts;
insert into Readings values ('oven', 90);
insert into Sensors values ('oven');

alter stream Readings add column battery int;
alter table Sensors add column site text default 'north';
insert into Readings values ('oven', 91, 77);

select * from Readings join Sensors using (sensor) order by celsius;
--| sensor | celsius | battery | site
--| oven   | 90      | NULL    | north
--| oven   | 91      | 77      | north

select * from Copies;
--| sensor | celsius
--| oven   | 90
--| oven   | 91

select max(n) as n from Counts;
--| n
--| 2

alter stream Readings drop column celsius;
--! celsius
