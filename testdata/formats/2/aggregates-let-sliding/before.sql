define stream Trades (ts timestamp, sent timestamp, n long, sym string, unused string, price double, qty int, flag bool, note string, tags string[], doc object);
define stream Quotes (quoted timestamp, symbol string, bid double, ignored long, lots long, venue string);
-- Every aggregate, in let columns with sliding windows.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

from Trades let count1 = count() over w,
  count2 = count(price) over w,
  distinct_count3 = distinct_count(qty) over w,
  sum4 = sum(price) over w,
  sum5 = sum(qty) over w,
  avg6 = avg(price) over w,
  product7 = product(qty) over w,
  all_true8 = all_true(qty > 1) over w,
  any_true9 = any_true(qty > 8) over w,
  and10 = and(flag) over w,
  or11 = or(qty > 8) over w,
  count_if12 = count_if(flag) over w,
  bit_and13 = bit_and(qty + 16) over w,
  bit_or14 = bit_or(qty) over w,
  bit_xor15 = bit_xor(n) over w window w as (by sym last 5 rows) select n, count1,
  count2,
  distinct_count3,
  sum4,
  sum5,
  avg6,
  product7,
  all_true8,
  any_true9,
  and10,
  or11,
  count_if12,
  bit_and13,
  bit_or14,
  bit_xor15 insert into Totals;

from Trades let min1 = min(price) over w,
  max2 = max(note) over w,
  min_forever3 = min_forever(price) over w,
  max_forever4 = max_forever(price) over w,
  arg_min5 = arg_min(note, price) over w,
  arg_max6 = arg_max(n, qty) over w,
  first7 = first(price) over w,
  last8 = last(note) over w,
  mode9 = mode(qty) over w,
  median10 = median(price) over w,
  percentile11 = percentile(price, 75) over w,
  top_k12 = top_k(price, 3) over w,
  bottom_k13 = bottom_k(note, 2) over w,
  rank14 = rank(price) over w,
  rank_avg15 = rank_avg(price) over w,
  rank_pct16 = rank_pct(price) over w,
  frequency17 = frequency(qty) over w window w as (by sym last 5 rows) select n, min1,
  max2,
  min_forever3,
  max_forever4,
  arg_min5,
  arg_max6,
  first7,
  last8,
  mode9,
  median10,
  percentile11,
  top_k12,
  bottom_k13,
  rank14,
  rank_avg15,
  rank_pct16,
  frequency17 insert into Choices;

from Trades let stddev1 = stddev(price) over w,
  variance2 = variance(qty) over w,
  stddev_pop3 = stddev_pop(qty) over w,
  stddev_samp4 = stddev_samp(price) over w,
  var_pop5 = var_pop(price) over w,
  var_samp6 = var_samp(qty) over w,
  skew7 = skew(price) over w,
  kurtosis8 = kurtosis(price) over w,
  wavg9 = wavg(price, qty) over w,
  wsum10 = wsum(price, qty) over w,
  max_drawdown11 = max_drawdown(price) over w,
  time_weighted_avg12 = time_weighted_avg(price, ts) over w,
  decay_linear13 = decay_linear(price) over w,
  position_of_max14 = position_of_max(price) over w,
  position_of_min15 = position_of_min(price) over w,
  zscore16 = zscore(price) over w window w as (by sym last 5 rows) select n, stddev1,
  variance2,
  stddev_pop3,
  stddev_samp4,
  var_pop5,
  var_samp6,
  skew7,
  kurtosis8,
  wavg9,
  wsum10,
  max_drawdown11,
  time_weighted_avg12,
  decay_linear13,
  position_of_max14,
  position_of_min15,
  zscore16 insert into Moments;

from Trades let corr1 = corr(price, qty) over w,
  covar_pop2 = covar_pop(price, qty) over w,
  covar_samp3 = covar_samp(price, n) over w,
  regr_slope4 = regr_slope(price, qty) over w,
  regr_intercept5 = regr_intercept(price, n) over w,
  regr_r26 = regr_r2(price, qty) over w,
  regr_avgx7 = regr_avgx(price, qty) over w,
  regr_avgy8 = regr_avgy(price, n) over w,
  regr_sxx9 = regr_sxx(price, qty) over w,
  regr_syy10 = regr_syy(price, n) over w,
  regr_sxy11 = regr_sxy(price, qty) over w,
  regr_count12 = regr_count(price, qty) over w window w as (by sym last 5 rows) select n, corr1,
  covar_pop2,
  covar_samp3,
  regr_slope4,
  regr_intercept5,
  regr_r26,
  regr_avgx7,
  regr_avgy8,
  regr_sxx9,
  regr_syy10,
  regr_sxy11,
  regr_count12 insert into Regressions;

from Trades let to_array1 = to_array(qty) over w,
  array_agg2 = array_agg(n) over w,
  string_agg3 = string_agg(sym, '') over w,
  group_concat4 = group_concat(qty::string) over w,
  json_agg5 = json_agg(qty) over w,
  json_object_agg6 = json_object_agg(qty % 3, n) over w,
  unique_values7 = unique_values(qty) over w,
  union_set8 = union_set(tags) over w,
  k_random_rows9 = k_random_rows(n, 2) over w,
  longest_increasing_subsequence10 = longest_increasing_subsequence(qty) over w,
  longest_decreasing_subsequence11 = longest_decreasing_subsequence(qty) over w,
  shortest_path12 = shortest_path(qty % 4, n % 4, price, 1, 2) over w window w as (by sym last 5 rows) select n, to_array1,
  array_agg2,
  string_agg3,
  group_concat4,
  json_agg5,
  json_object_agg6,
  unique_values7,
  union_set8,
  k_random_rows9,
  longest_increasing_subsequence10,
  longest_decreasing_subsequence11,
  shortest_path12 insert into Collections;

from Trades let count1 = count(distinct note) over w,
  sum2 = sum(distinct qty) over w,
  max3 = max(distinct price) over w,
  median4 = median(distinct qty) over w,
  array_agg5 = array_agg(distinct qty) over w,
  sum6 = sum(price) filter (where flag) over w,
  min7 = min(qty) filter (where price > 25) over w,
  rms8 = rms(price) over w window w as (by sym last 5 rows) select n, count1,
  sum2,
  max3,
  median4,
  array_agg5,
  sum6,
  min7,
  rms8 insert into Clauses;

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
