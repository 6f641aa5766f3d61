-- JSON turns into typed rows by jsonb_to_recordset, and a path with [*] or a filter finds many values.
create table Carts (id int, doc jsonb);
insert into Carts values (1, '{"items": [{"sku": "a", "qty": 2}, {"sku": "b", "qty": 9}]}'), (2, '{"items": [{"sku": "c"}]}');

select id, i.sku, i.qty from Carts, jsonb_to_recordset(doc -> 'items') as i (sku text, qty int) order by i.sku;
--| id | sku | qty
--| 1  | a   | 2
--| 1  | b   | 9
--| 2  | c   | NULL

select id, q #>> '{}' as sku from Carts, jsonb_path_query(doc, '$.items[*].sku') as q order by 2;
--| id | sku
--| 1  | a
--| 1  | b
--| 2  | c

select id from Carts where jsonb_path_exists(doc, '$.items[*] ? (@.qty > 5)');
--| id
--| 1

select * from jsonb_to_record('{"n": "7", "at": "2024-01-02", "tags": ["a", "b"], "doc": "x", "none": null}')
as (n int, at date, tags text[], doc jsonb, "none" jsonb);
--| n | at         | tags  | doc | none
--| 7 | 2024-01-02 | {a,b} | "x" | NULL

select id, doc @? '$.items[*].qty' as counted, doc @@ '$.items.size() > 1' as several,
       jsonb_path_query_array(doc, '$.items.sku') as skus, jsonb_path_query_first(doc, '$.items[last].sku') as final
from Carts order by id;
--| id | counted | several | skus      | final
--| 1  | true    | true    | ["a","b"] | "b"
--| 2  | false   | false   | ["c"]     | "c"

select jsonb_path_query(doc, 'strict $.items.sku') from Carts;
--! can only be applied to an object
