-- A device whose clock is years ahead moves nothing, even if it speaks first and often.
@watermark(column = 'ts', ahead = '1 hour')
define stream Readings (ts timestamp, device string);
from Readings select device insert into Out;

insert into Readings values
  ('2036-02-07 06:28:16', 'odd'), ('2036-02-07 06:28:17', 'odd'), ('2036-02-07 06:28:18', 'odd'),
  ('2036-02-07 06:28:19', 'odd'), ('2020-01-01 00:00:00', 'a'), ('2020-01-01 00:00:01', 'b');
select * from Out;
--| device
--| a
--| b

select reason, count(*) as n from freshet.rejected group by reason;
--| reason    | n
--| time jump | 4
