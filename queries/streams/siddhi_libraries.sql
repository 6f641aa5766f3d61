-- Steps, functions and spellings that Siddhi apps often use.
define stream Posts (id int, body string, doc string);
from Posts#str:tokenize(body, ' +')[token != 'x'] insert into Words;
from Posts#json:tokenize(doc, '$.tags') select id, jsonElement as tag insert into Tags;
from Posts#json:tokenizeAsObject(doc, '$.items') select json:getInt(jsonElement, '$.n') as n insert into Items;
from Posts#window.length(1) select id insert into Gone for expired events;

insert into Posts values (1, 'a x  b', '{"tags":["p","q"],"items":[{"n":7}]}'), (2, null, '{"tags":"r"}');

select * from Words where token = 'b';
--| id | body   | doc                                  | token
--| 1  | a x  b | {"tags":["p","q"],"items":[{"n":7}]} | b

from Tags select id, str:groupConcat(tag) as tags, str:groupConcat(tag, '+') as joined;
--| id | tags  | joined
--| 1  | p     | p
--| 1  | p,q   | p+q
--| 2  | p,q,r | p+q+r

select n, id from Items, Gone;
--| n | id
--| 7 | 1

-- What is missing says what to use instead.
from Posts select map:create('a', id) as m;
--! json_build_object
from Later select id insert into Out;
--! must come before its use
