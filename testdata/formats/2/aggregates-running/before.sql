define stream Trades (ts timestamp, sent timestamp, n long, sym string, unused string, price double, qty int, flag bool, note string, tags string[], doc object);
define stream Quotes (quoted timestamp, symbol string, bid double, ignored long, lots long, venue string);
-- Every aggregate, over all rows so far.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

from Trades select sym, count() as count1,
  count(price) as count2,
  distinct_count(qty) as distinct_count3,
  sum(price) as sum4,
  sum(qty) as sum5,
  avg(price) as avg6,
  product(qty) as product7,
  all_true(qty > 1) as all_true8,
  any_true(qty > 8) as any_true9,
  and(flag) as and10,
  or(qty > 8) as or11,
  count_if(flag) as count_if12,
  bit_and(qty + 16) as bit_and13,
  bit_or(qty) as bit_or14,
  bit_xor(n) as bit_xor15 group by sym insert into Totals;

from Trades select sym, min(price) as min1,
  max(note) as max2,
  min_forever(price) as min_forever3,
  max_forever(price) as max_forever4,
  arg_min(note, price) as arg_min5,
  arg_max(n, qty) as arg_max6,
  first(price) as first7,
  last(note) as last8,
  mode(qty) as mode9,
  median(price) as median10,
  percentile(price, 75) as percentile11,
  top_k(price, 3) as top_k12,
  bottom_k(note, 2) as bottom_k13 group by sym insert into Choices;

from Trades select sym, stddev(price) as stddev1,
  variance(qty) as variance2,
  stddev_pop(qty) as stddev_pop3,
  stddev_samp(price) as stddev_samp4,
  var_pop(price) as var_pop5,
  var_samp(qty) as var_samp6,
  skew(price) as skew7,
  kurtosis(price) as kurtosis8,
  wavg(price, qty) as wavg9,
  wsum(price, qty) as wsum10,
  max_drawdown(price) as max_drawdown11,
  time_weighted_avg(price, ts) as time_weighted_avg12,
  decay_linear(price) as decay_linear13,
  position_of_max(price) as position_of_max14,
  position_of_min(price) as position_of_min15 group by sym insert into Moments;

from Trades select sym, corr(price, qty) as corr1,
  covar_pop(price, qty) as covar_pop2,
  covar_samp(price, n) as covar_samp3,
  regr_slope(price, qty) as regr_slope4,
  regr_intercept(price, n) as regr_intercept5,
  regr_r2(price, qty) as regr_r26,
  regr_avgx(price, qty) as regr_avgx7,
  regr_avgy(price, n) as regr_avgy8,
  regr_sxx(price, qty) as regr_sxx9,
  regr_syy(price, n) as regr_syy10,
  regr_sxy(price, qty) as regr_sxy11,
  regr_count(price, qty) as regr_count12 group by sym insert into Regressions;

from Trades select sym, to_array(qty) as to_array1,
  array_agg(n) as array_agg2,
  string_agg(sym, '') as string_agg3,
  group_concat(qty::string) as group_concat4,
  json_agg(qty) as json_agg5,
  json_object_agg(qty % 3, n) as json_object_agg6,
  unique_values(qty) as unique_values7,
  union_set(tags) as union_set8,
  k_random_rows(n, 2) as k_random_rows9,
  longest_increasing_subsequence(qty) as longest_increasing_subsequence10,
  longest_decreasing_subsequence(qty) as longest_decreasing_subsequence11,
  shortest_path(qty % 4, n % 4, price, 1, 2) as shortest_path12 group by sym insert into Collections;

from Trades select sym, count(distinct note) as count1,
  sum(distinct qty) as sum2,
  max(distinct price) as max3,
  median(distinct qty) as median4,
  array_agg(distinct qty) as array_agg5,
  sum(price) filter (where flag) as sum6,
  min(qty) filter (where price > 25) as min7,
  rms(price) as rms8 group by sym insert into Clauses;

insert into Trades values ('2024-03-04 09:30:00.05', '2024-03-04 09:30:00.05', 1, 'B', 'u1', null, 4, true, 'odd lot', '{a}', '{"legs": [1, "x"]}');
insert into Quotes values ('2024-03-04 09:30:00.05', 'C', 17.2, 7, 4, 'south');
advance clock by 350 ms;
insert into Trades values ('2024-03-04 09:30:00.3', '2024-03-04 09:30:00.08', 2, 'A', 'u2', 25.4, 3, true, '', '{a}', '{"legs": [2, "x"]}');
insert into Quotes values ('2024-03-04 09:30:00.35', 'C', 37.3, 7, 9, 'east');
advance clock by 250 ms;
insert into Trades values ('2024-03-04 09:30:00.6', '2024-03-04 09:29:59.94', 3, 'B', 'u3', 25.2, 8, true, 'block', '{c,NULL}', '{"legs": [3, "x"]}'),
  ('2024-03-04 09:30:00.75', '2024-03-04 09:29:59.76', 4, 'B', 'u4', 49.1, 1, true, '', '{c,NULL}', '{"legs": [4, "x"]}');
insert into Quotes values ('2024-03-04 09:30:00.8', 'B', 18.6, 7, 2, null),
  ('2024-03-04 09:30:01.05', 'A', null, 7, 5, 'south');
advance clock by 550 ms;
insert into Trades values ('2024-03-04 09:30:01.2', '2024-03-04 09:30:00.54', 5, 'A', 'u5', 26.2, 2, true, 'block', '{b,a}', '{"legs": [5, "x"]}'),
  ('2024-03-04 09:30:01.2', '2024-03-04 09:30:00.87', 6, 'C', 'u6', null, 1, false, 'block', null, '{"legs": [6, "x"]}');
insert into Quotes values ('2024-03-04 09:30:01.35', 'B', 28.7, 7, 7, 'south');
advance clock by 550 ms;
insert into Trades values ('2024-03-04 09:30:01.45', '2024-03-04 09:30:01.23', 7, 'A', 'u7', 13.3, 2, true, 'late fill', '{b,a}', '{"legs": [7, "x"]}'),
  ('2024-03-04 09:30:01.5', '2024-03-04 09:30:01.5', 8, 'B', 'u8', 10.3, 5, true, 'block', '{}', '{"legs": [8, "x"]}');
insert into Quotes values ('2024-03-04 09:30:01.55', 'B', 45.9, 7, 2, 'south');
advance clock by 400 ms;
insert into Trades values ('2024-03-04 09:30:01.65', '2024-03-04 09:30:01.65', 9, 'C', 'u9', 11.5, 8, false, 'odd lot', '{b,a}', '{"legs": [9, "x"]}'),
  ('2024-03-04 09:30:01.8', '2024-03-04 09:30:01.8', 10, 'C', 'u10', 23.7, 7, true, 'it''s né', '{a}', '{"legs": [10, "x"]}');
insert into Quotes values ('2024-03-04 09:30:02', 'B', 10.3, 7, 7, 'south');
advance clock by 300 ms;
insert into Trades values ('2024-03-04 09:30:02.25', '2024-03-04 09:30:02.25', 11, null, 'u11', 39.1, 2, true, '', '{a}', '{"legs": [11, "x"]}'),
  ('2024-03-04 09:30:02.3', '2024-03-04 09:30:02.3', 12, 'B', 'u12', 45.8, 9, false, 'it''s né', '{c,NULL}', '{"legs": [12, "x"]}');
insert into Quotes values ('2024-03-04 09:30:02.35', 'C', 45.8, 7, 7, 'south');
advance clock by 500 ms;
insert into Trades values ('2024-03-04 09:30:02.4', '2024-03-04 09:30:02.4', 13, null, 'u13', 39.6, 5, true, null, null, '{"legs": [13, "x"]}'),
  ('2024-03-04 09:30:02.4', '2024-03-04 09:30:01.96', 14, 'C', 'u14', 24.6, 7, true, null, '{}', '{"legs": [14, "x"]}');
insert into Quotes values ('2024-03-04 09:30:02.45', 'C', null, 7, 3, 'east');
advance clock by 300 ms;
insert into Trades values ('2024-03-04 09:30:02.5', '2024-03-04 09:30:02.17', 15, 'C', 'u15', 23.5, 1, true, '', '{a}', '{"legs": [15, "x"]}');
insert into Quotes values ('2024-03-04 09:30:02.65', 'A', 14.1, 7, 1, 'north'),
  ('2024-03-04 09:30:02.65', 'B', 41.6, 7, 7, 'east');
advance clock by 550 ms;
insert into Trades values ('2024-03-04 09:30:02.65', '2024-03-04 09:30:01.99', 16, 'C', 'u16', 32.3, 8, true, 'odd lot', '{c,NULL}', '{"legs": [16, "x"]}'),
  ('2024-03-04 09:30:02.85', '2024-03-04 09:30:02.19', 17, 'A', 'u17', 22.2, 4, false, 'it''s né', '{c,NULL}', '{"legs": [17, "x"]}'),
  ('2024-03-04 09:30:03.05', '2024-03-04 09:30:03.05', 18, 'C', 'u18', null, 7, false, '', null, '{"legs": [18, "x"]}');
insert into Quotes values ('2024-03-04 09:30:03.25', 'C', 15.1, 7, 4, 'north'),
  ('2024-03-04 09:30:03.4', 'A', null, 7, 4, 'north');
advance clock by 500 ms;
insert into Trades values ('2024-03-04 09:30:03.5', '2024-03-04 09:30:03.5', 19, 'A', 'u19', 23.5, 8, false, 'block', '{}', '{"legs": [19, "x"]}'),
  ('2024-03-04 09:30:03.75', '2024-03-04 09:30:03.09', 20, 'C', 'u20', 16.8, 1, false, 'it''s né', null, '{"legs": [20, "x"]}');
insert into Quotes values ('2024-03-04 09:30:03.95', 'C', 46.8, 7, 1, null),
  ('2024-03-04 09:30:04', 'A', 48.3, 7, 4, 'north');
advance clock by 450 ms;
insert into Trades values ('2024-03-04 09:30:04.2', '2024-03-04 09:30:03.21', 21, 'B', 'u21', 39.6, 9, true, 'odd lot', null, '{"legs": [21, "x"]}');
insert into Quotes values ('2024-03-04 09:30:04.45', 'C', 25.9, 7, 7, 'south'),
  ('2024-03-04 09:30:04.45', 'A', 43.4, 7, 2, 'south');
advance clock by 450 ms;
insert into Trades values ('2024-03-04 09:30:04.5', '2024-03-04 09:30:04.5', 22, 'C', 'u22', 36.6, 1, true, 'late fill', '{}', '{"legs": [22, "x"]}'),
  ('2024-03-04 09:30:04.7', '2024-03-04 09:30:03.71', 23, 'B', 'u23', 39.4, 9, false, 'block', '{}', '{"legs": [23, "x"]}'),
  ('2024-03-04 09:30:04.7', '2024-03-04 09:30:04.59', 24, 'B', 'u24', 21.4, 7, false, '', '{}', '{"legs": [24, "x"]}');
insert into Quotes values ('2024-03-04 09:30:04.9', 'A', 33.4, 7, 8, 'east'),
  ('2024-03-04 09:30:05', 'C', 32.6, 7, 4, 'east');
advance clock by 250 ms;
insert into Trades values ('2024-03-04 09:30:05.1', '2024-03-04 09:30:04.99', 25, 'B', 'u25', 37.9, 8, true, 'late fill', '{}', '{"legs": [25, "x"]}'),
  ('2024-03-04 09:30:05.2', '2024-03-04 09:30:05.2', 26, 'B', 'u26', 38.2, 3, false, '', '{}', '{"legs": [26, "x"]}'),
  ('2024-03-04 09:30:05.25', '2024-03-04 09:30:04.92', 27, 'A', 'u27', 39.9, 7, false, '', '{a}', '{"legs": [27, "x"]}');
insert into Quotes values ('2024-03-04 09:30:05.3', 'C', 31.3, 7, 3, 'east');
advance clock by 450 ms;

checkpoint;
insert into Trades values ('2024-03-04 09:30:05.35', '2024-03-04 09:30:04.36', 28, 'B', 'u28', 16.1, 9, false, '', '{a}', '{"legs": [28, "x"]}');
insert into Quotes values ('2024-03-04 09:30:05.55', 'A', 45.4, 7, 5, 'east'),
  ('2024-03-04 09:30:05.55', 'B', 20.3, 7, 1, 'north');
advance clock by 550 ms;
insert into Trades values ('2024-03-04 09:30:05.65', '2024-03-04 09:30:05.43', 29, 'C', 'u29', 28.8, 3, true, 'late fill', '{c,NULL}', '{"legs": [29, "x"]}'),
  ('2024-03-04 09:30:05.85', '2024-03-04 09:30:05.52', 30, 'C', 'u30', 44.6, 2, false, 'it''s né', '{c,NULL}', '{"legs": [30, "x"]}');
insert into Quotes values ('2024-03-04 09:30:05.95', 'C', 23.7, 7, 4, null);
advance clock by 500 ms;

insert into Trades values ('2024-03-04 09:30:06.1', '2024-03-04 09:30:06.1', 31, 'A', 'u31', 31.9, 2, false, 'odd lot', '{b,a}', '{"legs": [31, "x"]}'),
  ('2024-03-04 09:30:06.1', '2024-03-04 09:30:05.88', 32, 'C', 'u32', 34.8, 5, true, 'late fill', '{a}', '{"legs": [32, "x"]}'),
  ('2024-03-04 09:30:06.3', '2024-03-04 09:30:05.64', 33, 'C', 'u33', 45.4, 3, true, 'odd lot', '{c,NULL}', '{"legs": [33, "x"]}');
insert into Quotes values ('2024-03-04 09:30:06.45', 'C', 20, 7, 4, 'south'),
  ('2024-03-04 09:30:06.6', 'A', null, 7, 3, 'south');
advance clock by 400 ms;
