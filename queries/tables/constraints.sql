-- A broken constraint fails a statement whole, and rejects a query's row alone.
create table Items (id int primary key, name text not null, stock int default 7);
create table if not exists Items (other int);
define stream Arrivals (id int, name string, stock int);
define stream Renumbered (old int, new int);
from Arrivals insert into Items;
from Renumbered update Items set Items.id = new on Items.id == old;

insert into Items (id, name) values (1, 'bolt');
insert into Items values (2, 'nut', 1), (1, 'cog', 1);
--! duplicate key
insert into Items values (2, null, 1);
--! not-null

insert into Arrivals values (1, 'pin', 1), (null, 'pin', 1), (2, null, 1), (3, 'gear', 1);
insert into Renumbered values (3, 1), (3, 4);

select * from Items;
--| id | name | stock
--| 1  | bolt | 7
--| 4  | gear | 1

select reason from freshet.rejected;
--| reason
--| duplicate key
--| null key
--| failed
--| duplicate key

@PrimaryKey('code') define table Bad (id int);
--! code
@store(type = 'rdbms') define table Bad (id int);
--! @store
create table Bad (id int default 'many');
--! many
from Arrivals delete Renumbered on true;
--! not a table
from Arrivals select id as code update Items on Items.id == code;
--! code
