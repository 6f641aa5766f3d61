define stream Trades (ts timestamp, sent timestamp, n long, sym string, unused string, price double, qty int, flag bool, note string, tags string[], doc object);
define stream Quotes (quoted timestamp, symbol string, bid double, ignored long, lots long, venue string);
-- Every aggregate, in let columns over the rows so far.
define aggregate rms(xs double) return double { sqrt(mean(map(xs, # * #))) };

from Trades let count1 = prefix(count()) over (by sym),
  count2 = prefix(count(price)) over (by sym),
  distinct_count3 = prefix(distinct_count(qty)) over (by sym),
  sum4 = prefix(sum(price)) over (by sym),
  sum5 = prefix(sum(qty)) over (by sym),
  avg6 = prefix(avg(price)) over (by sym),
  product7 = prefix(product(qty)) over (by sym),
  all_true8 = prefix(all_true(qty > 1)) over (by sym),
  any_true9 = prefix(any_true(qty > 8)) over (by sym),
  and10 = prefix(and(flag)) over (by sym),
  or11 = prefix(or(qty > 8)) over (by sym),
  count_if12 = prefix(count_if(flag)) over (by sym),
  bit_and13 = prefix(bit_and(qty + 16)) over (by sym),
  bit_or14 = prefix(bit_or(qty)) over (by sym),
  bit_xor15 = prefix(bit_xor(n)) over (by sym) select n, count1,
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

from Trades let min1 = prefix(min(price)) over (by sym),
  max2 = prefix(max(note)) over (by sym),
  min_forever3 = prefix(min_forever(price)) over (by sym),
  max_forever4 = prefix(max_forever(price)) over (by sym),
  arg_min5 = prefix(arg_min(note, price)) over (by sym),
  arg_max6 = prefix(arg_max(n, qty)) over (by sym),
  first7 = prefix(first(price)) over (by sym),
  last8 = prefix(last(note)) over (by sym),
  mode9 = prefix(mode(qty)) over (by sym),
  median10 = prefix(median(price)) over (by sym),
  percentile11 = prefix(percentile(price, 75)) over (by sym),
  top_k12 = prefix(top_k(price, 3)) over (by sym),
  bottom_k13 = prefix(bottom_k(note, 2)) over (by sym),
  rank14 = prefix(rank(price)) over (by sym),
  rank_avg15 = prefix(rank_avg(price)) over (by sym),
  rank_pct16 = prefix(rank_pct(price)) over (by sym),
  frequency17 = prefix(frequency(qty)) over (by sym) select n, min1,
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

from Trades let stddev1 = prefix(stddev(price)) over (by sym),
  variance2 = prefix(variance(qty)) over (by sym),
  stddev_pop3 = prefix(stddev_pop(qty)) over (by sym),
  stddev_samp4 = prefix(stddev_samp(price)) over (by sym),
  var_pop5 = prefix(var_pop(price)) over (by sym),
  var_samp6 = prefix(var_samp(qty)) over (by sym),
  skew7 = prefix(skew(price)) over (by sym),
  kurtosis8 = prefix(kurtosis(price)) over (by sym),
  wavg9 = prefix(wavg(price, qty)) over (by sym),
  wsum10 = prefix(wsum(price, qty)) over (by sym),
  max_drawdown11 = prefix(max_drawdown(price)) over (by sym),
  time_weighted_avg12 = prefix(time_weighted_avg(price, ts)) over (by sym),
  decay_linear13 = prefix(decay_linear(price)) over (by sym),
  position_of_max14 = prefix(position_of_max(price)) over (by sym),
  position_of_min15 = prefix(position_of_min(price)) over (by sym),
  zscore16 = prefix(zscore(price)) over (by sym) select n, stddev1,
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

from Trades let corr1 = prefix(corr(price, qty)) over (by sym),
  covar_pop2 = prefix(covar_pop(price, qty)) over (by sym),
  covar_samp3 = prefix(covar_samp(price, n)) over (by sym),
  regr_slope4 = prefix(regr_slope(price, qty)) over (by sym),
  regr_intercept5 = prefix(regr_intercept(price, n)) over (by sym),
  regr_r26 = prefix(regr_r2(price, qty)) over (by sym),
  regr_avgx7 = prefix(regr_avgx(price, qty)) over (by sym),
  regr_avgy8 = prefix(regr_avgy(price, n)) over (by sym),
  regr_sxx9 = prefix(regr_sxx(price, qty)) over (by sym),
  regr_syy10 = prefix(regr_syy(price, n)) over (by sym),
  regr_sxy11 = prefix(regr_sxy(price, qty)) over (by sym),
  regr_count12 = prefix(regr_count(price, qty)) over (by sym) select n, corr1,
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

from Trades let to_array1 = prefix(to_array(qty)) over (by sym),
  array_agg2 = prefix(array_agg(n)) over (by sym),
  string_agg3 = prefix(string_agg(sym, '')) over (by sym),
  group_concat4 = prefix(group_concat(qty::string)) over (by sym),
  json_agg5 = prefix(json_agg(qty)) over (by sym),
  json_object_agg6 = prefix(json_object_agg(qty % 3, n)) over (by sym),
  unique_values7 = prefix(unique_values(qty)) over (by sym),
  union_set8 = prefix(union_set(tags)) over (by sym),
  k_random_rows9 = prefix(k_random_rows(n, 2)) over (by sym),
  longest_increasing_subsequence10 = prefix(longest_increasing_subsequence(qty)) over (by sym),
  longest_decreasing_subsequence11 = prefix(longest_decreasing_subsequence(qty)) over (by sym),
  shortest_path12 = prefix(shortest_path(qty % 4, n % 4, price, 1, 2)) over (by sym) select n, to_array1,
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

from Trades let count1 = prefix(count(distinct note)) over (by sym),
  sum2 = prefix(sum(distinct qty)) over (by sym),
  max3 = prefix(max(distinct price)) over (by sym),
  median4 = prefix(median(distinct qty)) over (by sym),
  array_agg5 = prefix(array_agg(distinct qty)) over (by sym),
  sum6 = prefix(sum(price) filter (where flag)) over (by sym),
  min7 = prefix(min(qty) filter (where price > 25)) over (by sym),
  rms8 = prefix(rms(price)) over (by sym) select n, count1,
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
