-- The forms of query with which psql and JDBC describe a table, over stand-ins for the catalog.
create table rels (oid bigint, name text, options text[], picked int[]);
create table attrs (rel bigint, num int, name text, coll bigint);
create table keys (rel bigint, name text, cols int[]);
insert into rels values (10, 'trades', '{a=1}', '{2,1}'), (11, 'quotes', null, null);
insert into attrs values (10, 1, 'ts', 0), (10, 2, 'sym', 11), (11, 1, 'bid', 0);
insert into keys values (10, 'trades_pkey', '{2,1}');

select r.name, array_to_string(r.options || array(select 'toast.' || x from unnest(t.options) x), ', ') as options
from rels r left join rels t on (t.oid = r.oid - 1) order by 1;
--| name   | options
--| quotes | toast.a=1
--| trades | a=1

select a.name, (select c.name from rels c, attrs t where c.oid = a.coll and t.rel = a.rel and t.num = 1 and a.coll <> t.coll) as collation
from attrs a where a.rel = '10' and a.num > 0 order by a.num;
--| name | collation
--| ts   | NULL
--| sym  | quotes

select name, null, null from keys
union
select name, 'some', (case when picked is not null then
  (select string_agg(attrs.name, ', ' order by s) from generate_series(0, array_upper(picked, 1)) s, attrs where rel = rels.oid and num = picked[s]) else null end)
from rels order by 1;
--| name        | ?column? | ?column?
--| quotes      | some     | NULL
--| trades      | some     | sym, ts
--| trades_pkey | NULL     | NULL

select result.column_name, result.key_seq, result.pk_name
from (select null as table_cat, a.name as column_name, (information_schema._pg_expandarray(i.cols)).n as key_seq, i.name as pk_name,
             information_schema._pg_expandarray(i.cols) as keys, a.num as a_num
      from rels ct join attrs a on (ct.oid = a.rel) join keys i on (a.rel = i.rel) where true and ct.name = 'trades') result
where result.a_num = (result.keys).x
order by result.pk_name, result.key_seq;
--| column_name | key_seq | pk_name
--| sym         | 1       | trades_pkey
--| ts          | 2       | trades_pkey

select * from (select r.name as rel, a.name, row_number() over (partition by a.rel order by a.num) as place, nullif(a.coll, 0) as coll
               from rels r join attrs a on (a.rel = r.oid) left join keys k on (k.rel = r.oid and k.name = 'none') where r.name like 'tr%') c
where true and name like '%' order by rel, place;
--| rel    | name | place | coll
--| trades | ts   | 1     | NULL
--| trades | sym  | 2     | 11
