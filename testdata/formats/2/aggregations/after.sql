insert into Trades values ('2024-03-04 09:30:06.85', '2024-03-04 09:30:06.85', 34, 'B', 'u34', 16.6, 5, false, 'it''s né', '{}', '{"legs": [34, "x"]}'),
  ('2024-03-04 09:30:06.85', '2024-03-04 09:30:06.63', 35, 'C', 'u35', 42.2, 1, false, 'it''s né', null, '{"legs": [35, "x"]}'),
  ('2024-03-04 09:30:07.1', '2024-03-04 09:30:06.44', 36, 'B', 'u36', 30.8, 6, true, '', '{c,NULL}', '{"legs": [36, "x"]}');
insert into Quotes values ('2024-03-04 09:30:07.25', 'B', 30.7, 7, 7, 'north');
advance clock by 450 ms;
insert into Trades values ('2024-03-04 09:30:07.5', '2024-03-04 09:30:07.17', 37, 'A', 'u37', 14.5, 3, false, 'odd lot', '{}', '{"legs": [37, "x"]}');
insert into Quotes values ('2024-03-04 09:30:07.5', 'B', 21, 7, 3, null),
  ('2024-03-04 09:30:07.55', 'B', 14.2, 7, 5, 'east');
advance clock by 450 ms;
insert into Trades values ('2024-03-04 09:30:07.55', '2024-03-04 09:30:07.33', 38, 'A', 'u38', 12.7, 6, false, '', '{c,NULL}', '{"legs": [38, "x"]}'),
  ('2024-03-04 09:30:07.7', '2024-03-04 09:30:07.37', 39, 'A', 'u39', 39.1, 3, true, 'odd lot', null, '{"legs": [39, "x"]}');
insert into Quotes values ('2024-03-04 09:30:07.8', 'A', 27.5, 7, 2, 'north'),
  ('2024-03-04 09:30:08', 'A', 48.9, 7, 8, 'south');
advance clock by 350 ms;
insert into Trades values ('2024-03-04 09:30:08.1', '2024-03-04 09:30:07.44', 40, 'C', 'u40', 17.6, 6, true, 'late fill', '{a}', '{"legs": [40, "x"]}');
insert into Quotes values ('2024-03-04 09:30:08.15', 'C', 11.4, 7, 4, 'north'),
  ('2024-03-04 09:30:08.4', 'C', 14.6, 7, 8, 'east');
advance clock by 500 ms;
insert into Trades values ('2024-03-04 09:30:08.65', '2024-03-04 09:30:08.65', 41, 'A', 'u41', 48.2, 9, true, null, '{b,a}', '{"legs": [41, "x"]}');
insert into Quotes values ('2024-03-04 09:30:08.75', 'B', 14.3, 7, 1, 'east');
advance clock by 300 ms;

insert into Trades values ('2024-03-04 09:30:08.9', '2024-03-04 09:30:08.46', 42, 'B', 'u42', 28.3, 9, false, '', '{c,NULL}', '{"legs": [42, "x"]}'),
  ('2024-03-04 09:30:08.9', '2024-03-04 09:30:08.57', 43, 'A', 'u43', 40.2, 8, false, 'it''s né', '{b,a}', '{"legs": [43, "x"]}');
insert into Quotes values ('2024-03-04 09:30:08.9', 'A', 42.1, 7, 3, 'north');
advance clock by 350 ms;
insert into Trades values ('2024-03-04 09:30:09.05', '2024-03-04 09:30:09.05', 44, 'A', 'u44', 14.1, 6, true, '', '{}', '{"legs": [44, "x"]}');
insert into Quotes values ('2024-03-04 09:30:09.25', 'A', 30.1, 7, 1, 'east');
advance clock by 500 ms;
insert into Trades values ('2024-03-04 09:30:09.35', '2024-03-04 09:30:09.02', 45, 'C', 'u45', null, 3, false, 'late fill', null, '{"legs": [45, "x"]}');
insert into Quotes values ('2024-03-04 09:30:09.4', 'C', null, 7, 9, 'east'),
  ('2024-03-04 09:30:09.65', 'C', 43.7, 7, 3, 'south');
advance clock by 500 ms;
insert into Trades values ('2024-03-04 09:30:09.7', '2024-03-04 09:30:09.37', 46, 'C', 'u46', 20.6, 9, true, 'block', null, '{"legs": [46, "x"]}');
insert into Quotes values ('2024-03-04 09:30:09.85', 'A', 21.2, 7, 5, null);
advance clock by 250 ms;
insert into Trades values ('2024-03-04 09:30:09.85', '2024-03-04 09:30:08.86', 47, 'A', 'u47', 39.5, 3, true, 'block', '{}', '{"legs": [47, "x"]}'),
  ('2024-03-04 09:30:09.95', '2024-03-04 09:30:09.95', 48, 'C', 'u48', 20.5, 7, false, 'late fill', '{c,NULL}', '{"legs": [48, "x"]}'),
  ('2024-03-04 09:30:10.05', '2024-03-04 09:30:09.72', 49, 'C', 'u49', 33.7, 8, false, 'it''s né', '{a}', '{"legs": [49, "x"]}');
insert into Quotes values ('2024-03-04 09:30:10.25', 'C', null, 7, 9, 'north');
advance clock by 200 ms;

advance clock by 5 sec;
flush;

select * from "ByArrival";
--| AGG_TIMESTAMP | quotes | spread             | AGG_UNIT
--| 1577836800000 | 4      | 20.099999999999998 | seconds
--| 1577836801000 | 2      | 17.2               | seconds
--| 1577836802000 | 3      | 35.5               | seconds
--| 1577836803000 | 4      | 27.5               | seconds
--| 1577836804000 | 4      | 22.4               | seconds
--| 1577836805000 | 5      | 25.099999999999998 | seconds
--| 1577836806000 | 3      | 3.6999999999999993 | seconds
--| 1577836807000 | 3      | 16.5               | seconds
--| 1577836808000 | 4      | 37.5               | seconds
--| 1577836809000 | 3      | 27.8               | seconds
--| 1577836810000 | 4      | 22.500000000000004 | seconds
--| 1577836800000 | 39     | 38.599999999999994 | minutes

select * from "ByEvent";
--| AGG_TIMESTAMP | sym  | note      | total | mean               | AGG_UNIT
--| 1709544599000 | B    | block     | 8     | 25.2               | seconds
--| 1709544600000 | B    | odd lot   | 4     | NULL               | seconds
--| 1709544600000 | A    | block     | 5     | 25.799999999999997 | seconds
--| 1709544601000 | A    | late fill | 2     | 13.3               | seconds
--| 1709544601000 | B    | block     | 5     | 10.3               | seconds
--| 1709544601000 | C    | odd lot   | 30    | 23.025             | seconds
--| 1709544602000 | NULL | NULL      | 7     | 39.35              | seconds
--| 1709544602000 | B    | it's né   | 9     | 45.8               | seconds
--| 1709544602000 | A    | it's né   | 4     | 22.2               | seconds
--| 1709544603000 | C    | ''        | 7     | NULL               | seconds
--| 1709544603000 | A    | block     | 8     | 23.5               | seconds
--| 1709544603000 | B    | block     | 18    | 39.5               | seconds
--| 1709544604000 | B    | late fill | 24    | 25.133333333333336 | seconds
--| 1709544604000 | A    | ''        | 7     | 39.9               | seconds
--| 1709544605000 | B    | ''        | 3     | 38.2               | seconds
--| 1709544605000 | C    | late fill | 13    | 38.4               | seconds
--| 1709544606000 | A    | odd lot   | 2     | 31.9               | seconds
--| 1709544606000 | B    | it's né   | 11    | 23.700000000000003 | seconds
--| 1709544607000 | A    | odd lot   | 12    | 22.099999999999998 | seconds
--| 1709544607000 | C    | late fill | 6     | 17.6               | seconds
--| 1709544608000 | A    | block     | 20    | 42.63333333333333  | seconds
--| 1709544608000 | B    | ''        | 9     | 28.3               | seconds
--| 1709544609000 | A    | ''        | 6     | 14.1               | seconds
--| 1709544609000 | C    | late fill | 27    | 24.933333333333337 | seconds
--| 1709544540000 | B    | block     | 8     | 25.2               | minutes
--| 1709544600000 | B    | ''        | 83    | 29.49090909090909  | minutes
--| 1709544600000 | A    | ''        | 66    | 27.907142857142855 | minutes
--| 1709544600000 | C    | late fill | 83    | 28.175             | minutes
--| 1709544600000 | NULL | NULL      | 7     | 39.35              | minutes
--| 1709542800000 | B    | ''        | 91    | 29.133333333333336 | hours
--| 1709542800000 | A    | ''        | 66    | 27.907142857142855 | hours
--| 1709542800000 | C    | late fill | 83    | 28.175             | hours
--| 1709542800000 | NULL | NULL      | 7     | 39.35              | hours
--| 1709510400000 | B    | ''        | 91    | 29.133333333333336 | days
--| 1709510400000 | A    | ''        | 66    | 27.907142857142855 | days
--| 1709510400000 | C    | late fill | 83    | 28.175             | days
--| 1709510400000 | NULL | NULL      | 7     | 39.35              | days
--| 1709251200000 | B    | ''        | 91    | 29.133333333333336 | months
--| 1709251200000 | A    | ''        | 66    | 27.907142857142855 | months
--| 1709251200000 | C    | late fill | 83    | 28.175             | months
--| 1709251200000 | NULL | NULL      | 7     | 39.35              | months
--| 1704067200000 | B    | ''        | 91    | 29.133333333333336 | years
--| 1704067200000 | A    | ''        | 66    | 27.907142857142855 | years
--| 1704067200000 | C    | late fill | 83    | 28.175             | years
--| 1704067200000 | NULL | NULL      | 7     | 39.35              | years

select * from "Joined";
--| lots | total | note
--| 2    | 8     | block
--| 2    | 4     | odd lot
--| 5    | 3     | ''
--| 7    | 8     | block
--| 7    | 4     | odd lot
--| 2    | 8     | block
--| 2    | 9     | block
--| 7    | 8     | block
--| 7    | 9     | block
--| 7    | 15    | it's né
--| 3    | 22    | NULL
--| 1    | 7     | late fill
--| 7    | 8     | block
--| 7    | 18    | it's né
--| 4    | 37    | ''
--| 4    | 11    | it's né
--| 1    | 37    | ''
--| 4    | 19    | block
--| 7    | 37    | ''
--| 2    | 19    | block
--| 8    | 19    | block
--| 4    | 37    | ''
--| 3    | 37    | ''
--| 5    | 26    | ''
--| 1    | 8     | block
--| 1    | 63    | ''
--| 4    | 42    | it's né
--| 4    | 50    | late fill
--| 3    | 28    | odd lot
--| 7    | 8     | block
--| 7    | 74    | it's né
--| 3    | 8     | block
--| 3    | 74    | it's né
--| 5    | 8     | block
--| 5    | 74    | it's né
--| 2    | 40    | odd lot
--| 8    | 40    | odd lot
--| 4    | 56    | late fill
--| 8    | 56    | late fill
--| 1    | 8     | block
--| 1    | 74    | it's né
--| 3    | 57    | NULL
--| 1    | 63    | ''
--| 9    | 59    | late fill
--| 3    | 59    | late fill
--| 5    | 63    | ''
--| 9    | 83    | late fill

select * from "Purged";
--| AGG_TIMESTAMP | sym  | flag  | total | AGG_UNIT
--| 1709544607000 | A    | false | 75    | seconds
--| 1709544607000 | A    | true  | 39    | seconds
--| 1709544607000 | C    | true  | 40    | seconds
--| 1709544608000 | A    | true  | 88    | seconds
--| 1709544608000 | B    | false | 42    | seconds
--| 1709544608000 | A    | false | 43    | seconds
--| 1709544609000 | A    | true  | 44    | seconds
--| 1709544609000 | C    | false | 142   | seconds
--| 1709544609000 | C    | true  | 46    | seconds
--| 1709544540000 | B    | true  | 7     | minutes
--| 1709544600000 | B    | true  | 91    | minutes
--| 1709544600000 | A    | true  | 185   | minutes
--| 1709544600000 | C    | false | 260   | minutes
--| 1709544600000 | C    | true  | 257   | minutes
--| 1709544600000 | NULL | true  | 24    | minutes
--| 1709544600000 | B    | false | 189   | minutes
--| 1709544600000 | A    | false | 212   | minutes

select at, query, stream, reason from freshet.rejected;
--| at | query | stream | reason
