-- merge updates, deletes and inserts in one statement, as in the PostgreSQL 15 that the server claims to be.
create table Stock (item text primary key, qty int);
create table Moves (item text, change int);
insert into Stock values ('nut', 5), ('bolt', 2), ('pin', 1);
insert into Moves values ('nut', 3), ('bolt', -2), ('cog', 7);

merge into Stock s using Moves m on s.item = m.item
when matched and s.qty + m.change = 0 then delete
when matched then update set qty = s.qty + m.change
when not matched then insert (item, qty) values (m.item, m.change);

select * from Stock order by item;
--| item | qty
--| cog  | 7
--| nut  | 8
--| pin  | 1

-- The first clause that fits takes a row, and do nothing keeps it from the later ones.
create table Seats (id serial primary key, name text unique, visits int default 1);
insert into Seats (name) values ('ann'), ('bob');
with Guests (name) as (values ('ann'), ('bob'), ('cy'), ('nobody'))
merge into Seats using Guests g on Seats.name = g.name
when matched and g.name = 'ann' then do nothing
when matched then update set visits = visits + 1
when not matched and g.name <> 'nobody' then insert (name) values (name);
select * from Seats order by id;
--| id | name | visits
--| 1  | ann  | 1
--| 2  | bob  | 2
--| 3  | cy   | 1

merge into Seats using (values ('ann'), ('ann')) as g (name) on Seats.name = g.name when matched then delete;
--! cannot affect a row a second time

merge into Seats s using (values ('di')) as g (name) on s.name = g.name when not matched then insert (name) values (s.name);
--! table "s"

merge into Seats using Moves on true when matched then delete when matched and change > 0 then do nothing;
--! no row reaches
