-- Statements that come naturally to a user of PostgreSQL.
create table Counters (n int default 7, label text);
insert into Counters default values returning *;
--| n | label
--| 7 | NULL

define stream Trades (sym string, qty int, tags string[]);
insert into Trades values ('A', 5, array['x']), ('B', 9, null), ('C', 5, null), ('D', 0, null);

-- A copy of a result. Annotations apply as they do to any table.
@PrimaryKey('sym')
create table Large as select sym, qty * 1.5 as "order", tags, interval '1 day' as span from Trades where qty > 0;
create table if not exists Large as select 1 as x;
select * from Large order by sym;
--| sym | order | tags | span
--| A   | 7.5   | {x}  | 1 day
--| B   | 13.5  | NULL | 1 day
--| C   | 7.5   | NULL | 1 day

create table Large as select 1 as x;
--! already

-- A query that fails leaves no table.
create table Ratios as select 10 / qty as ratio from Trades;
--! division by zero
select * from Ratios;
--! does not exist

-- A pattern of similar to matches the whole text, and a dot is only a dot.
select 'abc' similar to '%(b|d)_' as a, 'abc' similar to 'b' as b, 'abc' similar to 'a.c' as c, 'a_' similar to 'a#_' escape '#' as d,
       'ab' not similar to 'a\_' as e, 'x%7' similar to '[a-z][%][0-9]+' as f, 'ab' similar to 'a|b' as g;
--| a | b | c | d | e | f | g
--| t | f | f | t | t | t | f

-- These have nothing to do, but their names are checked.
analyze Trades;
vacuum full analyze;
unlisten *;
create index if not exists by_label on Counters using btree (label desc);
create index on Counters (lable);
--! does not exist
create unique index on Counters (label);
--! not supported
