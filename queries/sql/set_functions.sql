-- Functions that return rows, in from and in the select list.
create table Docs (id int, tags text[], body jsonb);
insert into Docs values (1, '{go,sql}', '{"a": 1, "b": "x", "c": null}'), (2, '{}', '{}'), (3, '{sql}', null);

select * from generate_series(10, 1, -4) with ordinality as s (n, place) order by place;
--| n  | place
--| 10 | 1
--| 6  | 2
--| 2  | 3
select * from generate_series(0.1, 0.3, 0.1) x order by x;
--| x
--| 0.1
--| 0.2
--| 0.3
select * from generate_series(timestamptz '2024-01-31', '2024-04-01', interval '1 month') as month order by 1;
--| month
--| 2024-01-31 00:00:00+00
--| 2024-02-29 00:00:00+00
--| 2024-03-29 00:00:00+00
select count(*) from generate_series(9223372036854775806, 9223372036854775807);
--| count
--| 2

-- Rows are made only as they are needed.
select generate_series(1, 1000000000000) as n limit 1 offset 5000;
--| n
--| 5001

-- Calls in one select list go in step, and the shorter is padded with nulls.
select id, unnest(tags) as tag, generate_series(1, 1) as one from Docs order by 1, 2;
--| id | tag  | one
--| 1  | go   | 1
--| 1  | sql  | NULL
--| 2  | NULL | 1
--| 3  | sql  | 1
select * from unnest(array[1, 2], array['a']) as t (n, s) order by n;
--| n | s
--| 1 | a
--| 2 | NULL
select generate_series(1, generate_series(1, 2)) as n order by 1;
--| n
--| 1
--| 1
--| 2
select unnest(tags) as tag, count(*) from Docs group by 1 order by 1;
--| tag | count
--| go  | 1
--| sql | 2
select unnest(array_agg(id)) as id from Docs order by 1;
--| id
--| 1
--| 2
--| 3
select i, tags[i] from Docs, generate_subscripts(tags, 1) i order by id, i;
--| i | tags
--| 1 | go
--| 2 | sql
--| 1 | sql

select id, key, value from Docs, jsonb_each_text(body) order by key;
--| id | key | value
--| 1  | a   | 1
--| 1  | b   | x
--| 1  | c   | NULL
select key, value::text from jsonb_each('{"a": [1], "b": "x"}') order by key;
--| key | value
--| a   | [1]
--| b   | "x"
select jsonb_object_keys(body) as key from Docs order by 1;
--| key
--| a
--| b
--| c
select e ->> 'n' as n from jsonb_array_elements('[{"n": 1}, {"n": 2}]') e order by 1;
--| n
--| 1
--| 2
select * from regexp_split_to_table('a1b22c', '[0-9]+') part order by 1;
--| part
--| a
--| b
--| c
select regexp_matches('k=1 n=2', '(\w)=(\d)', 'g') as pair order by 1;
--| pair
--| {k,1}
--| {n,2}

-- A call with several columns is a record, as drivers use it to list the columns of a key.
select (r.pair).n, (r.pair).x from (select information_schema._pg_expandarray(tags) as pair from Docs) r order by 2, 1;
--| n | x
--| 1 | go
--| 1 | sql
--| 2 | sql

-- Any other function is a table of one row.
select * from upper('a') as letter;
--| letter
--| A

select * from generate_series(1, 3, 0);
--! zero
select id from Docs where unnest(tags) = 'go';
--! not allowed in where
select * from jsonb_each('[1]');
--! object
