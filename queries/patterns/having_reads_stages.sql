-- having and order by may read a stage's column that the query does not select.
define stream Trades (sym string, price double);

from every a=Trades -> b=Trades
select a.price as before, b.price as after
having after > before and a.sym == 'A' and b[0].price < 50
insert into Rises;

insert into Trades values ('A', 10), ('B', 20), ('A', 30), ('A', 60);

select * from Rises;
--| before | after
--| 10     | 20
