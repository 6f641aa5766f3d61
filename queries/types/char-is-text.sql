-- A char(n) goes wherever a string does, and a bytea has two spellings. Expected values: by the rule.
create table Codes (code char(3) primary key, name text);
insert into Codes values ('US ', 'a'), ('DE', 'DE');
insert into Codes values ('US', 'b');
--!

select string_agg(code, '+' order by code) as codes, count(*) filter (where code = name) as same,
       count(*) filter (where code in ('US  ', 'FR')) as listed, max(lower(code)) as last, 'abcd '::char(2) as cut
from Codes;
--| codes | same | listed | last | cut
--| DE+US | 1    | 1      | us   | ab

select to_json('\x00ff'::bytea)::text as json, encode(sha256('abc'::bytea), 'hex') = sha256('abc') as same, 'a\\\001'::bytea::text as escaped;
--| json   | same | escaped
--| "AP8=" | true | \x615c01
