-- Patterns of times print and read as PostgreSQL's do.
select to_char(date '2024-01-31', 'IY-IW IDDD I') as iso, to_char(date '2024-01-31', 'TMDay, DD TMMonth YYYY BC FMRM') as words;
--| iso         | words
--| 24-05 031 4 | Wednesday, 31 January 2024 AD I

select to_date('2024-10', 'IYYY-IW') as iso_week, to_date('2021-53-7', 'IYYY-IW-ID') as iso_day,
       to_date('2024 10', 'YYYY WW') as week, to_date('2024-02-3', 'YYYY-MM-W') as of_month, to_date('2460311', 'J') as julian;
--| iso_week   | iso_day    | week       | of_month   | julian
--| 2024-03-04 | 2022-01-09 | 2024-03-04 | 2024-02-15 | 2024-01-01

-- Casts take the spellings that people write, with the month first.
select 'Mar 4, 2024 9:30 PM'::timestamptz as words, '03/04/2024'::date as slashes,
       '2024-03-10 02:30 America/New_York'::timestamptz as skipped, interval '10:30.5' as lap;
--| words               | slashes    | skipped             | lap
--| 2024-03-04 21:30:00 | 2024-03-04 | 2024-03-10 07:30:00 | 00:10:30.5

-- A text without the offset of its pattern is local time, and an abbreviation needs its zone.
select parse_time('2024-01-05 10:00', 'yyyy-MM-dd HH:mm X', 'Europe/Berlin') as berlin,
       parse_time('2024-03-25 09:30 EDT', 'yyyy-MM-dd HH:mm z', 'America/New_York') as new_york;
--| berlin              | new_york
--| 2024-01-05 09:00:00 | 2024-03-25 13:30:00

select parse_time('2024-03-25 09:30 EDT', 'yyyy-MM-dd HH:mm z');
--! does not fit the format at "EDT"
