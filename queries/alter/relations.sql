-- Queries that write to a relation, look rows up in it or hold its rows go on when its columns change.
@watermark(column = 'ts', delay = '1 sec') define stream Readings (ts long, sensor string, unused int);
create table Latest (sensor text primary key, id serial, code text unique);
@info(name = 'bars') from Readings#window.tumble(ts, 1 min) select count() as n insert into Bars;
@info(name = 'latest') from Readings select sensor update or insert into Latest on Latest.sensor == sensor;
insert into Readings values (0, 'oven', 0), (5000, 'kiln', 0);

alter stream Readings drop column unused, add column site string default 'north';
alter table Latest rename column id to number, rename column code to tag, add column seen bigint not null default 1;
alter query bars as from Readings#window.tumble(ts, 1 min) select count() as n, count(site) as sited insert into Bars;
insert into Readings (ts, sensor) values (70000, 'oven');

select * from Bars;
--| n | sited
--| 2 | 1

select sensor, number, seen from Latest order by number;
--| sensor | number | seen
--| oven   | 1      | 1
--| kiln   | 2      | 1

alter table Latest add column owner text not null;
--! null
alter table Latest drop column sensor;
--! names it
alter stream Readings rename column sensor to device;
--! sensor
alter stream Readings add column site int;
--! already has
alter table Readings add column x int;
--! is not a table
alter table Latest add constraint positive check (seen > 0);
--! not supported
