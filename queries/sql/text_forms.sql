-- In SQL a dot in a regular expression matches a line break, in every function and operator alike.
create table Logs (id int, body text);
insert into Logs values (1, E'ERROR in job 7\n  caused by: timeout'), (2, 'ERROR: timeout'), (3, 'fine');

select id from Logs where regexp_like(body, 'ERROR.*timeout') order by id;
--| id
--| 1
--| 2

select id from Logs where body ~ 'ERROR.*timeout' order by id;
--| id
--| 1
--| 2

select id, length(substring(body from 'ERROR(.*)timeout')) as size, regexp_count(body, 'ERROR.*timeout') as hits
from Logs order by id;
--| id | size | hits
--| 1  | 23   | 1
--| 2  | 2    | 1
--| 3  | NULL | 0

-- A cast to uuid checks the text and gives it in lower case, so two spellings of one id are equal.
select '6F1C2A9E-03B4-4D57-9A10-5E2B7C8D9F00'::uuid::text as id,
       '6F1C2A9E-03B4-4D57-9A10-5E2B7C8D9F00'::uuid = '6f1c2a9e-03b4-4d57-9a10-5e2b7c8d9f00'::uuid as same;
--| id                                   | same
--| 6f1c2a9e-03b4-4d57-9a10-5e2b7c8d9f00 | true

select 'not an id'::uuid;
--!

-- to_char gives PostgreSQL's text for PostgreSQL's patterns.
select to_char(date '2024-01-31', 'IYYY-IW') as known;
--| known
--| 2024-05

select to_char(date '2024-01-31', 'IY-IW') as short_year, to_char(date '2024-01-31', 'IDDD') as iso_day;
--| short_year | iso_day
--| 24-05      | 031

select to_char(date '2024-01-31', 'TMDay, DD TMMonth') as translated, to_char(date '2024-01-31', 'YYYY BC') as era;
--| translated            | era
--| Wednesday, 31 January | 2024 AD

select to_char(22, 'FM99th') as place, to_char(0, 'FM999.99') as zero;
--| place | zero
--| 22nd  | 0.
