-- The bytes of a Base64 payload can be read even where they are no text.
define stream Uplinks (payload string);
from Uplinks
select encode(decode(payload, 'base64'), 'hex') as bytes,
       to_signed(get_byte(decode(payload, 'base64'), 2) * 256 + get_byte(decode(payload, 'base64'), 3), 16) as tenths
insert into Readings;

insert into Uplinks values ('AWf/OA=='), ('AWcA0g=='), ('AWc='), ('?');
select * from Readings;
--| bytes    | tenths
--| 0167ff38 | -200
--| 016700d2 | 210
--| 0167     | NULL
--| NULL     | NULL
