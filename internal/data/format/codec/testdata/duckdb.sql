-- Makes duckdb.parquet: duckdb < duckdb.sql
copy (
  select true as yes, 1::tinyint as tiny, 9007199254740993 as big, 4000000000::uinteger as unsigned, 1.5::float as single,
         -12.345::decimal(9, 3) as small_decimal, -1234567.25::decimal(30, 2) as wide_decimal, 'é,x' as text,
         timestamp_ns '2024-01-02 03:04:05.123456789' as nanos, timestamptz '2024-01-02 03:04:05+01' as zoned,
         date '1960-01-02' as day, time '09:30:00.25' as clock, interval '1 month 2 days 3 seconds' as span,
         [1, null, 3] as list, {'x': {'y': 'z'}} as struct, '{"a":1}'::json as document,
         '550e8400-e29b-41d4-a716-446655440000'::uuid as id
  union all by name
  select []::int[] as list
) to 'duckdb.parquet';
