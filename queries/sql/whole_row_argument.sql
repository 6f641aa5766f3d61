-- As the argument of a function, t.* is the whole row.
select row_to_json(t.*) as doc from (values (1, 'a')) as t(id, name);
--| doc
--| {"id":1,"name":"a"}
