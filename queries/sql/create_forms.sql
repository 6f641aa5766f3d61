-- A script may make a temporary table, copy a table's columns, or select into a new table.
create table Orders (id int, qty int);
insert into Orders values (1, 5), (2, 50);

create temp table Large as select * from Orders where qty > 10;
select * from Large;
--| id | qty
--| 2  | 50

create table Archive (like Orders);
select * from Archive;
--| id | qty

select id into Small from Orders where qty <= 10;
select * from Small;
--| id
--| 1

comment on table Orders is 'What customers asked for';
drop table Large;

create table Model (id serial primary key, tags text[] not null default '{}', qty int unique check (qty > 0));
create table Copy (first int, like Model including all, last text);
insert into Copy (qty) values (1) returning *;
--| first | id | tags | qty | last
--| NULL  | 1  | {}   | 1   | NULL

insert into Copy (qty) values (1);
--! duplicate key

insert into Copy (qty) values (0);
--! check constraint

create temporary table Scratch (like Model);
insert into Scratch (id, qty) values (1, 0);
--! not-null

discard temp;
select * from Scratch;
--! Scratch

create table Renamed (x, y) as select id, qty from Orders with no data;
select * from Renamed;
--| x | y
