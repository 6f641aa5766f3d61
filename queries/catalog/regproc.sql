-- ADBC, and so the Arrow readers of pandas and Polars, picks a decoder by the name in pg_type.typreceive, and tests it against 0.
-- Expected: PostgreSQL 15.
select typname, typreceive::text as reader, typsend::text as writer
from pg_catalog.pg_type
where typreceive <> 0 and typreceive::text <> 'array_recv' and typname in ('date', 'float8', 'int8', 'jsonb', 'text', 'timestamptz')
order by typname;
--| typname     | reader           | writer
--| date        | date_recv        | date_send
--| float8      | float8recv       | float8send
--| int8        | int8recv         | int8send
--| jsonb       | jsonb_recv       | jsonb_send
--| text        | textrecv         | textsend
--| timestamptz | timestamptz_recv | timestamptz_send
