-- Makes deltas.parquet: duckdb < deltas.sql
-- Neighbours lie so far apart that their differences take 33 bits.
copy (
  select case when i <> 2 then (i * i * 2654435761 % 4294967296 - 2147483648)::int end as n,
         (i * i * 2654435761 % 4294967296)::uinteger as unsigned, i::smallint as i, '\xFF\x00'::blob as digest
  from range(100) as rows(i)
) to 'deltas.parquet' (parquet_version v2);
