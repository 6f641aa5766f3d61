-- Grafana's query builder lists tables and columns with the bare word `user` and with parse_ident.
-- Expected: PostgreSQL 15.
create table readings (at timestamptz, celsius double precision);

select quote_ident(t.table_name) as choice
from information_schema.tables t
where t.table_name like 'read%' and quote_ident(t.table_schema) in (
  select case trim(parts[n]) when '"$user"' then user else trim(parts[n]) end
  from string_to_array(current_setting('search_path'), ',') parts, generate_series(1, 2) n);
--| choice
--| readings

select column_name, data_type
from information_schema.columns
where array_length(parse_ident('public.readings'), 1) = 2
  and quote_ident(table_schema) = (parse_ident('public.readings'))[1]
  and quote_ident(table_name) = (parse_ident('public.readings'))[2]
order by ordinal_position;
--| column_name | data_type
--| at          | timestamp with time zone
--| celsius     | double precision

select parse_ident(' Public . "Odd ""x"""') as strict, parse_ident('f(int)', false) as lenient;
--| strict                 | lenient
--| {public,"Odd \"x\""}   | {f}
select parse_ident('a b');
--! not a valid identifier

-- The search path is read by its bounds.
select trim(s[i]) as part
from generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
    array_upper(string_to_array(current_setting('search_path'), ','), 1)) as i,
  string_to_array(current_setting('search_path'), ',') s;
--| part
--| '"$user"'
--| public

-- Unlike in PostgreSQL, a column may be called user, and then that is what the word means.
select user = current_user as same, (select user from (values ('ann')) v (user)) as own;
--| same | own
--| true | ann
select "user";
--! does not exist
