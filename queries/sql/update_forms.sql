-- An update may set several columns from one subquery, an element of an array, or a key of an object.
create table Days (id int primary key, low int, high int, marks int[], meta jsonb);
create table Readings (id int, v int);
insert into Days values (1, 0, 0, '{1,2,3}', '{"ok": false}'), (2, 0, 0, '{4}', '{}');
insert into Readings values (1, 7), (1, 9);

update Days set (low, high) = (select min(v), max(v) from Readings r where r.id = Days.id) returning id, low, high;
--~ id | low  | high
--~ 1  | 7    | 9
--~ 2  | NULL | NULL

update Days set marks[2] = 20 where id = 1 returning marks;
--| marks
--| {1,20,3}

update Days set meta['ok'] = 'true' returning id, meta;
--~ id | meta
--~ 2  | {"ok": true}
--~ 1  | {"ok": true}

update Days set marks[3] = 6, marks[1] = 0, meta['a'][1]['b'] = '7' where id = 2 returning marks, meta -> 'a' as a;
--| marks      | a
--| {0,NULL,6} | [null,{"b":7}]

update Days set (low, high) = (select v, v from Readings);
--! more than one row

update Days set (low, high) = (select 1);
--! number of columns

update Days set low[1] = 1;
--! subscripts
