-- bytea holds any bytes, sorts by them, and is written in hexadecimal. encode and decode convert it.
-- Expected values: PostgreSQL 15.
create table Frames (id int, body bytea);
insert into Frames values (1, '\x00FF10'), (2, 'hi'), (3, '\x'), (4, null), (5, decode('AP8Q', 'base64'));

select id, body::text as text, length(body) as size, encode(body, 'base64') as base64 from Frames order by body, id;
--| id | text     | size | base64
--| 3  | \x       | 0    | ''
--| 1  | \x00ff10 | 3    | AP8Q
--| 5  | \x00ff10 | 3    | AP8Q
--| 2  | \x6869   | 2    | aGk=
--| 4  | NULL     | NULL | NULL

select count(distinct body) as n from Frames;
--| n
--| 3

select encode(substring(body from 2 for 2) || '\x80'::bytea, 'hex') as part, get_byte(body, 1) as second from Frames where id = 1;
--| part   | second
--| ff1080 | 255

select convert_from(body, 'UTF8') as word, md5(body) = md5('hi') as same_digest from Frames where id = 2;
--| word | same_digest
--| hi   | true

insert into Frames values (6, '\xzz');
--!
