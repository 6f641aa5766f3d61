-- An index gives the rows that a scan gives, in the same order.
@PrimaryKey('id') @Index('price') define table Items (id long, kind string, price double);
define stream Asks (id int, kind string, price int);
insert into Items values (1, 'nut', 30), (2, 'bolt', 10), (3, 'nut', 20), (4, null, null);

from Asks as a join Items as i on i.id == a.id select i.id insert into ByKey;
from Asks as a join Items as i on a.kind == i.kind and i.id > 1 select i.id insert into ByKind;
from Asks as a join Items as i on a.price <= i.price and i.price < a.price * 2 select i.id insert into ByPrice;
from Asks as a join Items[price < 25] as i on i.id == a.id or i.kind == a.kind select i.id insert into ByScan;
from Asks select id, (Items.kind == kind) in Items as known insert into Known;

insert into Asks values (2, 'nut', 20), (null, null, null);

select * from ByKey;
--| id
--| 2

select * from ByKind;
--| id
--| 3

select * from ByPrice;
--| id
--| 1
--| 3

select * from ByScan;
--| id
--| 2
--| 3

select * from Known;
--| id   | known
--| 2    | true
--| NULL | false
