-- Siddhi's extension functions keep their own order of arguments, their indexes from 0 and their formats.
define stream Lines (line string, seen string, body string);

from Lines
select str:substr(line, 0, 5) as level, regex:group('code=([0-9]+)', line, 1) as code, str:upper(str:split(line, ' ', 0)) as loud,
       time:dateAdd(seen, 1, 'MONTH', 'yyyy/MM/dd') as due, time:timestampInMilliseconds(seen, 'yyyy/MM/dd') as millis,
       json:getDouble(body, '$.load[1]') as load, math:round(-2.5) as near
insert into Out;

insert into Lines values ('error code=503', '2024/01/31', '{"load": [0.5, 0.75]}'), ('ok', 'soon', 'not json');

select * from Out;
--| level | code | loud  | due        | millis        | load | near
--| error | 503  | ERROR | 2024/02/29 | 1706659200000 | 0.75 | -2
--| ok    | NULL | OK    | NULL       | NULL          | NULL | -2
