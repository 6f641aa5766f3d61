-- pg_dump --schema-only reads tableoid, acldefault and catalog tables that may be empty, locks each table, and prepares a statement.
-- Expected: PostgreSQL 15.
create table positions (sym text primary key, qty bigint not null default 0);

select c.tableoid = 'pg_class'::regclass as own, acldefault('r', c.relowner) is not null as rights
from pg_class c where c.relname = 'positions';
--| own  | rights
--| true | true

select n.tableoid, t.tableoid, p.tableoid, a.tableoid, k.tableoid, e.tableoid
from pg_namespace n, pg_type t, pg_proc p, pg_attrdef a, pg_constraint k, pg_extension e limit 0;

select 1 from pg_init_privs, pg_operator, pg_opfamily, pg_amop, pg_amproc, pg_cast, pg_conversion, pg_transform, pg_ts_parser,
  pg_ts_template, pg_ts_dict, pg_ts_config, pg_foreign_data_wrapper, pg_subscription, pg_seclabels limit 0;

select * from pg_options_to_table(array['a=1']);
--| option_name | option_value
--| a           | 1

begin;
lock table public.positions in access share mode;
commit;

-- tableoid can be named, but is no part of *.
select * from pg_am where tableoid = 'pg_am'::regclass and amname = 'heap';
--| oid | amname | amhandler | amtype
--| 2   | heap   | -         | t
select tableoid from pg_am, pg_type;
--! ambiguous
lock table missing;
--! does not exist
