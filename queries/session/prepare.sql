-- prepare and execute are statements too. A parameter has the type that is declared, or else one that is inferred.
create table positions (sym text primary key, qty bigint, tags text[]);
prepare add(text) as insert into positions values ($1, $2, $3);
execute add('ACME', '5', '{a}');
execute ADD(upper('bolt'), 3 + 4, null);
prepare bump as update positions set qty = qty + 1 where sym = $1 returning qty;
execute bump('BOLT');
--| qty
--| 8
prepare holdings as select * from positions order by sym for update;
execute holdings;
--| sym  | qty | tags
--| ACME | 5   | {a}
--| BOLT | 8   | NULL
explain execute bump('ACME');

select name, parameter_types, from_sql from pg_prepared_statements where name = 'add';
--| name | parameter_types        | from_sql
--| add  | {text,bigint,text[]}   | true

execute bump;
--! it takes 1, not 0
execute add('CORE', 'many', null);
--! many
prepare Bump as select 1;
--! already exists
prepare broken as select nothing from positions;
--! nothing
deallocate bump;
execute bump('ACME');
--! does not exist
