-- The operator - takes a key from an object, a text or a position from an array, and a list of keys from an object.
select '{"a": 1, "b": 2}'::jsonb - 'a' as doc;
--| doc
--| {"b": 2}

select '["red", "sale", "new"]'::jsonb - 'sale' as tags;
--| tags
--| ["red", "new"]

select '[10, 20, 30]'::jsonb - 1 as items;
--| items
--| [10, 30]

select '{"a": 1, "b": 2, "c": 3}'::jsonb - array['a', 'c'] as doc;
--| doc
--| {"b": 2}

select '{"user": {"name": "x", "token": "y"}}'::jsonb #- '{user,token}' as doc;
--| doc
--| {"user": {"name": "x"}}

-- Where an object has a key twice, the last value counts, in json as in jsonb.
select '{"state": "old", "state": "new"}'::jsonb ->> 'state' as state,
       '{"state": "old", "state": "new"}'::jsonb @> '{"state": "new"}' as has_new;
--| state | has_new
--| new   | true

select jsonb_build_object('n', 1, 'n', 2) ->> 'n' as n;
--| n
--| 2

select key, value from jsonb_each_text('{"a": 1, "b": 2, "a": 3}') order by key;
--| key | value
--| a   | 3
--| b   | 2
