-- pg_catalog and information_schema describe what has been defined, in PostgreSQL's terms.
define stream Trades (sym string, price double, ts timestamp, tags string[]);
@Index('venue')
create table Listings (sym text, day date, venue text not null default 'XNYS', primary key (day, sym));
define window Recent (sym string) length(5);
define function twice(x long) return long { x * 2 };

-- What takes inserts is a table, and what the engine works out is a view.
select relname, relkind, obj_description(oid, 'pg_class') as what
from pg_class where relnamespace = 'public'::regnamespace order by relname;
--| relname            | relkind | what
--| Listings           | r       | table
--| Listings_pkey      | i       | NULL
--| Listings_venue_idx | i       | NULL
--| Recent             | v       | window
--| Trades             | r       | stream

-- Names keep their spelling, and match in any letter case.
select column_name, data_type, udt_name from information_schema.columns where table_name = 'trades' order by ordinal_position;
--| column_name | data_type                | udt_name
--| sym         | text                     | text
--| price       | double precision         | float8
--| ts          | timestamp with time zone | timestamptz
--| tags        | ARRAY                    | _text

select count(*) filter (where relname in ('TRADES', 'recent')) as listed, count(*) filter (where relname like 'LIST%') as alike,
       count(*) filter (where relname ~ '^(trades)$') as matched
from pg_class;
--| listed | alike | matched
--| 2      | 3     | 1

select attname, attnotnull, pg_get_expr(adbin, adrelid) as usual
from pg_attribute left join pg_attrdef on adrelid = attrelid and adnum = attnum
where attrelid = 'public."Listings"'::regclass order by attnum;
--| attname | attnotnull | usual
--| sym     | t          | NULL
--| day     | t          | NULL
--| venue   | t          | '''XNYS'''

-- An int2vector is shown with spaces and indexed from 0.
select indexrelid::regclass, indkey, indkey[0] as leading_column, pg_get_indexdef(indexrelid) as definition from pg_index order by 1;
--| indexrelid         | indkey | leading_column | definition
--| Listings_pkey      | 2 1    | 2              | CREATE UNIQUE INDEX "Listings_pkey" ON public."Listings" USING hash (day, sym)
--| Listings_venue_idx | 3      | 3              | CREATE INDEX "Listings_venue_idx" ON public."Listings" USING hash (venue)

select constraint_type, column_name
from information_schema.table_constraints join information_schema.key_column_usage using (constraint_name) order by ordinal_position;
--| constraint_type | column_name
--| PRIMARY KEY     | day
--| PRIMARY KEY     | sym

select pg_get_function_arguments(oid) as takes, pg_get_function_result(oid) as gives from pg_proc where oid = 'twice'::regproc::oid;
--| takes    | gives
--| x bigint | bigint

select 'trades'::regclass as a, to_regclass('Nothing') as b, 'long[]'::regtype as c, 'pg_class'::regclass::oid as d,
       'freshet.queries'::regclass::text as e, pg_typeof(now()) as f;
--| a      | b    | c        | d    | e               | f
--| Trades | NULL | bigint[] | 1259 | freshet.queries | timestamp with time zone

insert into Listings (sym, day) values ('A', '2024-01-02');
select pg_table_size('Listings') > 0 as filled, pg_size_pretty(pg_table_size('Trades')) as empty, pg_size_pretty(20 * 1024 * 1024) as large;
--| filled | empty   | large
--| t      | 0 bytes | 20 MB

-- An oid follows from the name, so it outlasts the definition.
create table Remembered (id long);
insert into Remembered select 'Trades'::regclass::oid;
drop stream Trades;
define stream Earlier (x int);
define stream Trades (x int);
select id::regclass from Remembered;
--| id
--| Trades

select set_config('statement_timeout', '60000', false) as timeout;
--| timeout
--| 1min

select setting from pg_settings where name = 'statement_timeout';
--| setting
--| 1min

select 'Nothing'::regclass;
--! relation "Nothing" does not exist
