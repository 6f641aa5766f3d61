-- Common tables, recursive ones too.
create table Edges (src text, dst text, cost int);
insert into Edges values ('a', 'b', 1), ('b', 'c', 2), ('c', 'a', 4), ('c', 'd', 8), ('x', 'y', 1);

-- A table that is read twice is computed once.
with draw as (select random() as r from Edges)
select count(*) as same from draw a join draw b on a.r = b.r;
--| same
--| 5

-- A name hides a table, but not from its own query.
with Edges as (select * from Edges where cost > 1), total (cost) as (select sum(cost) from Edges)
select src, e.cost * 100 / total.cost as percent from Edges e, total order by 2;
--| src | percent
--| b   | 14
--| c   | 28
--| c   | 57

-- Union ends a cycle, since it drops the rows that have come before.
with recursive reached (node) as (select 'a'::text union select dst from Edges join reached on src = node)
select node from reached order by node;
--| node
--| a
--| b
--| c
--| d

with recursive paths (node, route, cost) as (
  select 'a'::text, array['a'], 0
  union all
  select dst, route || dst, paths.cost + e.cost from paths join Edges e on src = node where dst <> all (route)
)
select * from paths order by cost;
--| node | route     | cost
--| a    | {a}       | 0
--| b    | {a,b}     | 1
--| c    | {a,b,c}   | 3
--| d    | {a,b,c,d} | 11

-- Rows are made only as they are needed.
with recursive fib (a, b) as (select 0, 1 union all select b, a + b from fib)
select a from fib limit 3 offset 8;
--~ a
--~ 21
--~ 34
--~ 55

-- A common table within a subquery may read the outer row.
select src, (with near as (select * from Edges where src = e.dst) select count(*) from near a, near b) as pairs from Edges e order by cost, src;
--| src | pairs
--| a   | 1
--| x   | 0
--| b   | 4
--| c   | 1
--| c   | 0

with recursive t (n) as (select n from t union all select 1) select * from t;
--! recursive
with recursive t (n) as (select 1 union all select n + 0.5 from t where n < 3) select * from t;
--! has type
