-- pgcli loads its completions with one query on pg_proc, which names the type trigger and casts to regtype[].
-- Expected: PostgreSQL 15.
select 1 + abs(2) as warm_up;
define function spread(bid double, ask double) return double { ask - bid };

select proname, proargnames, prorettype::regtype::text as gives,
       array_to_string(coalesce(proallargtypes::regtype[], proargtypes::regtype[])::text[], ', ') as takes
from pg_proc
where prorettype::regtype <> 'trigger'::regtype and proname = 'spread' and pronamespace = 'public'::regnamespace;
--| proname | proargnames | gives            | takes
--| spread  | {bid,ask}   | double precision | double precision, double precision
