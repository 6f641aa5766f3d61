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

select * from "Broadcast";
--| seen
--| 1
--| 1
--| 2
--| 2
--| 1
--| 3
--| 3
--| 2
--| 4
--| 4
--| 3
--| 5
--| 5
--| 4
--| 6
--| 6
--| 5

select * from "Computed";
--| note      | seen
--| odd lot   | 1
--| ''        | 1
--| block     | 1
--| ''        | 1
--| block     | 1
--| block     | 1
--| late fill | 1
--| block     | 2
--| odd lot   | 2
--| it's né   | 1
--| ''        | 1
--| it's né   | 1
--| NULL      | 1
--| NULL      | 1
--| ''        | 2
--| odd lot   | 3
--| it's né   | 1
--| ''        | 2
--| block     | 2
--| it's né   | 2
--| odd lot   | 1
--| late fill | 1
--| block     | 3
--| ''        | 3
--| late fill | 1
--| ''        | 4
--| ''        | 5
--| ''        | 3
--| late fill | 1
--| it's né   | 1
--| odd lot   | 1
--| late fill | 2
--| odd lot   | 1
--| it's né   | 3
--| it's né   | 4
--| ''        | 2
--| odd lot   | 2
--| ''        | 3
--| odd lot   | 3
--| late fill | 2
--| NULL      | 2
--| ''        | 4
--| it's né   | 2
--| ''        | 4
--| late fill | 2
--| block     | 4
--| block     | 1
--| late fill | 3
--| it's né   | 3

select * from "ComputedQuotes";
--| total
--| 4
--| 9
--| 2
--| 14
--| 7
--| 4
--| 14
--| 21
--| 24
--| 15
--| 31
--| 8
--| 12
--| 16
--| 16
--| 38
--| 6
--| 24
--| 28
--| 41
--| 21
--| 22
--| 32
--| 36
--| 44
--| 51
--| 54
--| 27
--| 8
--| 44
--| 48
--| 56
--| 28
--| 57
--| 29
--| 38
--| 60
--| 43
--| 52

select * from "Dips";
--| sym | total | n
--| C   | 33    | 15
--| C   | 49    | 18
--| B   | 56    | 24
--| B   | 75    | 26
--| A   | 77    | 31
--| B   | 12    | 34
--| C   | 117   | 45
--| A   | 131   | 44

select * from "Inner";
--| n  | total
--| 3  | 12
--| 1  | 12
--| 8  | 12
--| 9  | 33
--| 10 | 33
--| 14 | 33
--| 16 | 33
--| 15 | 33
--| 12 | 12
--| 16 | 49
--| 15 | 49
--| 18 | 49
--| 20 | 49
--| 21 | 12
--| 12 | 56
--| 21 | 56
--| 23 | 56
--| 24 | 56
--| 22 | 49
--| 25 | 56
--| 24 | 75
--| 25 | 75
--| 26 | 75
--| 29 | 49
--| 30 | 49
--| 33 | 49
--| 32 | 49
--| 19 | 77
--| 27 | 77
--| 31 | 77
--| 35 | 49
--| 37 | 77
--| 38 | 77
--| 37 | 114
--| 38 | 114
--| 39 | 114
--| 36 | 75
--| 34 | 75
--| 40 | 49
--| 35 | 117
--| 40 | 117
--| 45 | 117
--| 36 | 112
--| 34 | 112
--| 42 | 112
--| 43 | 114
--| 41 | 114
--| 43 | 131
--| 41 | 131
--| 47 | 131
--| 44 | 131
--| 46 | 117
--| 49 | 117
--| 46 | 143
--| 49 | 143
--| 48 | 143
--| 47 | 44
--| 44 | 44

select * from "PurgedJoin";
--| n  | bid
--| 5  | 18.6
--| 7  | 18.6
--| 10 | 28.7
--| 15 | NULL
--| 14 | 45.8
--| 17 | NULL
--| 20 | 14.1
--| 18 | 41.6
--| 16 | NULL
--| 19 | NULL
--| 26 | NULL
--| 22 | 46.8
--| 29 | 31.3
--| 33 | 31.3
--| 32 | 45.4
--| 34 | 45.4
--| 41 | NULL
--| 42 | NULL
--| 45 | 42.1
--| 46 | NULL

select * from "PurgedLet";
--| n  | total
--| 1  | 1
--| 2  | 2
--| 3  | 3
--| 4  | 10
--| 6  | 10
--| 5  | 23
--| 7  | 23
--| 11 | 23
--| 8  | 8
--| 9  | 9
--| 12 | 12
--| 10 | 42
--| 14 | 42
--| 18 | 42
--| 13 | 13
--| 15 | 57
--| 20 | 57
--| 22 | 57
--| 16 | 60
--| 19 | 60
--| 25 | 60
--| 21 | 72
--| 23 | 72
--| 28 | 72
--| 17 | 17
--| 24 | 51
--| 27 | 51
--| 26 | 88
--| 29 | 88
--| 33 | 88
--| 30 | 61
--| 31 | 61
--| 35 | 35
--| 36 | 114
--| 38 | 114
--| 40 | 114
--| 32 | 66
--| 34 | 66
--| 37 | 76
--| 39 | 76
--| 43 | 43
--| 41 | 129
--| 42 | 129
--| 46 | 129
--| 44 | 44
--| 45 | 92
--| 47 | 92
--| 48 | 48
--| 49 | 49

select * from "PurgedRate";
--| n
--| 1
--| 2
--| 3
--| 6
--| 5
--| 7
--| 8
--| 14
--| 9
--| 11
--| 12
--| 13
--| 18
--| 15
--| 19
--| 17
--| 20
--| 25
--| 23
--| 27
--| 22
--| 26
--| 28
--| 33
--| 31
--| 34
--| 37
--| 35
--| 36
--| 39
--| 40
--| 42
--| 43
--| 45
--| 44
--| 46
--| 47
--| 48
--| 49

select * from "PurgedReorder";
--| n
--| 15
--| 10
--| 14
--| 16
--| 26

select * from "PurgedTotals";
--| qty | total
--| 4   | 1
--| 3   | 2
--| 8   | 3
--| 1   | 4
--| 2   | 5
--| 1   | 10
--| 2   | 12
--| 5   | 8
--| 8   | 9
--| 7   | 10
--| 2   | 23
--| 9   | 12
--| 5   | 13
--| 7   | 24
--| 1   | 15
--| 8   | 16
--| 4   | 17
--| 7   | 42
--| 8   | 35
--| 1   | 35
--| 9   | 21
--| 1   | 57
--| 9   | 44
--| 7   | 66
--| 8   | 60
--| 3   | 26
--| 7   | 93
--| 9   | 72
--| 3   | 55
--| 2   | 30
--| 2   | 61
--| 5   | 32
--| 3   | 88
--| 5   | 66
--| 1   | 35
--| 6   | 36
--| 3   | 125
--| 6   | 74
--| 3   | 164
--| 6   | 114
--| 9   | 41
--| 9   | 83
--| 8   | 43
--| 6   | 44
--| 3   | 45
--| 9   | 129
--| 3   | 92
--| 7   | 48
--| 8   | 49

select * from "PurgedTumble";
--| qty | held
--| 7   | 2
--| 8   | 1
--| 1   | 1
--| 2   | 1
--| 3   | 2
--| 9   | 2

select * from "Ranges";
--| n  | total
--| 1  | 4
--| 2  | 3
--| 2  | 7
--| 3  | 15
--| 4  | 4
--| 4  | 1
--| 5  | 6
--| 6  | 7
--| 7  | 9
--| 8  | 20
--| 9  | 28
--| 10 | 35
--| 11 | 11
--| 12 | 44
--| 12 | 10
--| 13 | 49
--| 14 | 56
--| 15 | 12
--| 16 | 64
--| 17 | 68
--| 18 | 75
--| 19 | 83
--| 20 | 13
--| 21 | 92
--| 22 | 14
--| 23 | 101
--| 24 | 108
--| 25 | 116
--| 26 | 17
--| 26 | 119
--| 27 | 126
--| 28 | 135
--| 29 | 20
--| 29 | 138
--| 30 | 22
--| 30 | 12
--| 31 | 24
--| 32 | 143
--| 33 | 27
--| 33 | 146
--| 33 | 15
--| 34 | 151
--| 35 | 28
--| 35 | 16
--| 36 | 157
--| 37 | 31
--| 37 | 160
--| 38 | 166
--| 39 | 34
--| 39 | 169
--| 40 | 175
--| 41 | 184
--| 41 | 25
--| 42 | 193
--| 43 | 201
--| 43 | 33
--| 44 | 207
--| 45 | 37
--| 45 | 210
--| 46 | 219
--| 47 | 40
--| 47 | 222
--| 48 | 229
--| 49 | 237

select at, query, stream, reason from freshet.rejected;
--| at                     | query   | stream | reason
--| 2020-01-01 00:00:01.1  | query10 | Trades | unmatched
--| 2020-01-01 00:00:01.1  | query11 | Trades | unmatched
--| 2020-01-01 00:00:01.1  | query12 | Trades | unmatched
--| 2020-01-01 00:00:01.45 | query10 | Trades | unmatched
--| 2020-01-01 00:00:01.45 | query11 | Trades | unmatched
--| 2020-01-01 00:00:01.45 | query12 | Trades | unmatched
--| 2020-01-01 00:00:01.7  | query10 | Trades | unmatched
--| 2020-01-01 00:00:01.7  | query11 | Trades | unmatched
--| 2020-01-01 00:00:01.7  | query12 | Trades | unmatched
--| 2020-01-01 00:00:02.25 | query10 | Trades | unmatched
--| 2020-01-01 00:00:02.25 | query10 | Trades | unmatched
--| 2020-01-01 00:00:02.25 | query11 | Trades | unmatched
--| 2020-01-01 00:00:02.25 | query12 | Trades | unmatched
--| 2020-01-01 00:00:02.25 | query12 | Trades | unmatched
--| 2020-01-01 00:00:02.4  | nested  | Trades | null key
--| 2020-01-01 00:00:02.8  | query10 | Trades | unmatched
--| 2020-01-01 00:00:02.8  | query11 | Trades | unmatched
--| 2020-01-01 00:00:02.8  | query12 | Trades | unmatched
--| 2020-01-01 00:00:02.9  | nested  | Trades | null key
--| 2020-01-01 00:00:03.2  | query10 | Trades | unmatched
--| 2020-01-01 00:00:03.2  | query11 | Trades | unmatched
--| 2020-01-01 00:00:03.2  | query12 | Trades | unmatched
--| 2020-01-01 00:00:03.5  | query10 | Trades | unmatched
--| 2020-01-01 00:00:03.5  | query10 | Trades | unmatched
--| 2020-01-01 00:00:03.5  | query10 | Trades | unmatched
--| 2020-01-01 00:00:03.5  | query10 | Trades | unmatched
--| 2020-01-01 00:00:03.5  | query11 | Trades | unmatched
--| 2020-01-01 00:00:03.5  | query11 | Trades | unmatched
--| 2020-01-01 00:00:03.5  | query12 | Trades | unmatched
--| 2020-01-01 00:00:03.5  | query12 | Trades | unmatched
--| 2020-01-01 00:00:04    | query10 | Trades | unmatched
--| 2020-01-01 00:00:04    | query11 | Trades | unmatched
--| 2020-01-01 00:00:04    | query12 | Trades | unmatched
--| 2020-01-01 00:00:05.85 | query1  | Trades | late
--| 2020-01-01 00:00:06.25 | query10 | Trades | unmatched
--| 2020-01-01 00:00:06.25 | query11 | Trades | unmatched
--| 2020-01-01 00:00:06.5  | query10 | Trades | unmatched
--| 2020-01-01 00:00:06.5  | query10 | Trades | unmatched
--| 2020-01-01 00:00:06.5  | query10 | Trades | unmatched
--| 2020-01-01 00:00:06.5  | query10 | Trades | unmatched
--| 2020-01-01 00:00:06.5  | query10 | Trades | unmatched
--| 2020-01-01 00:00:06.5  | query11 | Trades | unmatched
--| 2020-01-01 00:00:06.5  | query11 | Trades | unmatched
--| 2020-01-01 00:00:06.5  | query12 | Trades | unmatched
--| 2020-01-01 00:00:06.5  | query12 | Trades | unmatched
--| 2020-01-01 00:00:06.5  | query12 | Trades | unmatched
--| 2020-01-01 00:00:06.95 | query10 | Trades | unmatched
--| 2020-01-01 00:00:06.95 | query10 | Trades | unmatched
--| 2020-01-01 00:00:06.95 | query10 | Trades | unmatched
--| 2020-01-01 00:00:06.95 | query10 | Trades | unmatched
--| 2020-01-01 00:00:06.95 | query10 | Trades | unmatched
--| 2020-01-01 00:00:06.95 | query11 | Trades | unmatched
--| 2020-01-01 00:00:06.95 | query11 | Trades | unmatched
--| 2020-01-01 00:00:06.95 | query12 | Trades | unmatched
--| 2020-01-01 00:00:06.95 | query12 | Trades | unmatched
--| 2020-01-01 00:00:06.95 | query12 | Trades | unmatched
--| 2020-01-01 00:00:08    | query10 | Trades | unmatched
--| 2020-01-01 00:00:08    | query10 | Trades | unmatched
--| 2020-01-01 00:00:08    | query11 | Trades | unmatched
--| 2020-01-01 00:00:08    | query12 | Trades | unmatched
--| 2020-01-01 00:00:08    | query12 | Trades | unmatched
--| 2020-01-01 00:00:08.4  | query10 | Trades | unmatched
--| 2020-01-01 00:00:08.4  | query11 | Trades | unmatched
--| 2020-01-01 00:00:08.4  | query12 | Trades | unmatched
--| 2020-01-01 00:00:08.85 | query10 | Trades | unmatched
--| 2020-01-01 00:00:08.85 | query10 | Trades | unmatched
--| 2020-01-01 00:00:08.85 | query11 | Trades | unmatched
--| 2020-01-01 00:00:09.3  | query10 | Trades | unmatched
--| 2020-01-01 00:00:09.3  | query10 | Trades | unmatched
--| 2020-01-01 00:00:09.3  | query10 | Trades | unmatched
--| 2020-01-01 00:00:09.3  | query10 | Trades | unmatched
--| 2020-01-01 00:00:09.3  | query11 | Trades | unmatched
--| 2020-01-01 00:00:09.3  | query12 | Trades | unmatched
--| 2020-01-01 00:00:09.3  | query12 | Trades | unmatched
--| 2020-01-01 00:00:09.65 | query10 | Trades | unmatched
--| 2020-01-01 00:00:09.65 | query10 | Trades | unmatched
--| 2020-01-01 00:00:09.65 | query10 | Trades | unmatched
--| 2020-01-01 00:00:09.65 | query11 | Trades | unmatched
--| 2020-01-01 00:00:09.65 | query12 | Trades | unmatched
--| 2020-01-01 00:00:09.65 | query12 | Trades | unmatched
--| 2020-01-01 00:00:09.65 | query12 | Trades | unmatched
--| 2020-01-01 00:00:10.45 | query10 | Trades | unmatched
--| 2020-01-01 00:00:10.45 | query11 | Trades | unmatched
--| 2020-01-01 00:00:10.45 | query12 | Trades | unmatched
--| 2020-01-01 00:00:10.8  | query10 | Trades | unmatched
--| 2020-01-01 00:00:10.8  | query11 | Trades | unmatched
--| 2020-01-01 00:00:10.8  | query12 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query10 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query10 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query10 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query10 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query10 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query10 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query10 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query11 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query11 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query11 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query11 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query12 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query12 | Trades | unmatched
--| 2020-01-01 00:00:12.05 | query12 | Trades | unmatched
