-- Insert, update and delete on tables. Each makes all its changes or none.
create table Stock (sku text primary key, qty int not null default 0, note text default 'new');
insert into Stock (sku) values ('a'), ('b') returning *;
--~ sku | qty | note
--~ a   | 0   | new
--~ b   | 0   | new
insert into Stock values ('c', 5, default), ('d', 2 + 2, null);
insert into Stock select 'e', '9';

-- On conflict sees the row in the table, and the proposed one as excluded.
insert into Stock as s values ('a', 3), ('f', 1), ('c', 1)
on conflict (sku) do update set qty = s.qty + excluded.qty, note = 'added' where s.qty < 5
returning sku, qty, note;
--~ sku | qty | note
--~ a   | 3   | added
--~ f   | 1   | new
insert into Stock values ('a', 7), ('g', 7), ('g', 8) on conflict do nothing returning sku, qty;
--| sku | qty
--| g   | 7
insert into Stock values ('a', 1), ('a', 2) on conflict (sku) do update set qty = 0;
--! second time
insert into Stock values ('a', 1) on conflict (qty) do nothing;
--! primary key

update Stock set qty = qty - sold.n, note = default
from (values ('c', 2), ('d', 1), ('z', 1)) sold (sku, n)
where Stock.sku = sold.sku
returning Stock.sku, qty, n;
--~ sku | qty | n
--~ c   | 3   | 2
--~ d   | 3   | 1
update Stock s set qty = (select count(*) from Stock where qty > s.qty) where sku = 'b' returning qty;
--| qty
--| 6

update Stock set sku = 'a' where sku = 'b';
--! key
update Stock set qty = nullif(qty, 9);
--! null
update Stock set qty = 1, qty = 2;
--! more than once

delete from Stock using (values ('e'), ('e'), ('f')) gone (sku) where Stock.sku = gone.sku returning Stock.sku;
--~ sku
--~ e
--~ f
delete from Stock where sku = 'g' and qty = 0 returning sku;
--| sku
select * from Stock order by sku;
--| sku | qty | note
--| a   | 3   | added
--| b   | 6   | new
--| c   | 3   | new
--| d   | 3   | new
--| g   | 7   | new
