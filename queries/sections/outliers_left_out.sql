-- where sees the whole section and picks the keys that a calculation uses.
define stream Sensors (id string, temp double);
from Sensors cross section by id where abs(temp - median(temp)) < 5
select to_array(id) as used, avg(temp) as mean
insert into Out;

insert into Sensors values ('a', 20), ('b', 99), ('c', 22);
insert into Sensors values ('a', 97);
insert into Sensors values ('b', 'NaN'), ('c', 96);

select * from Out;
--| used  | mean
--| {a,c} | 21
--| {a,b} | 98
--| {a,c} | 96.5
