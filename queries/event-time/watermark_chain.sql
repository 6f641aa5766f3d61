-- The watermark flows through queries: one trade after 09:35 closes the minute, the five minutes and the ranking.
@watermark(column = 'ts')
define stream Trades (ts timestamp, sym string, size long);

from Trades#window.tumble(ts, 1 min)
select window_start_time() as bar, sym, sum(size) as volume group by sym insert into Minutes;

from Minutes#window.tumble(bar, 5 min)
select window_start_time() as bar, sym, sum(volume) as volume group by sym insert into Fives;

from Fives cross section by sym time bar trigger key count 100
select section_time() as bar, arg_max(sym, volume) as busiest insert into Leaders;

insert into Trades values
  ('2019-12-30 09:30:10', 'A', 5), ('2019-12-30 09:31:10', 'B', 7), ('2019-12-30 09:34:50', 'A', 4),
  ('2019-12-30 09:35:01', 'B', 100);

select * from Fives;
--| bar                 | sym | volume
--| 2019-12-30 09:30:00 | A   | 9
--| 2019-12-30 09:30:00 | B   | 7

select * from Leaders;
--| bar                 | busiest
--| 2019-12-30 09:30:00 | A
