-- Database browsers and monitors list tables and their sizes from pg_stat_user_tables.
-- Expected: PostgreSQL 15, once its counts have settled.
create table positions (sym text primary key, qty bigint);
insert into positions values ('ACME', 5), ('BOLT', 7), ('CORE', 1);
delete from positions where sym = 'CORE';

select schemaname, relname, n_live_tup, relid = 'positions'::regclass as same from pg_stat_user_tables where schemaname = 'public';
--| schemaname | relname   | n_live_tup | same
--| public     | positions | 2          | true
