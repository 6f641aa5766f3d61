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

insert into Venues (venue) values ('far');
insert into Venues (venue) values ('west');
--! duplicate key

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

select * from "ByIndex";
--| x  | y
--| 1  | 1
--| 2  | 2
--| 3  | 3
--| 4  | 2
--| 4  | 4
--| 5  | 3
--| 5  | 5
--| 6  | 3
--| 6  | 5
--| 6  | 6
--| 7  | 7
--| 8  | 3
--| 8  | 5
--| 8  | 6
--| 8  | 8
--| 9  | 1
--| 9  | 9
--| 10 | 10
--| 11 | 4
--| 11 | 11
--| 12 | 10
--| 12 | 12
--| 15 | 11
--| 15 | 15
--| 16 | 9
--| 16 | 16
--| 17 | 10
--| 17 | 12
--| 17 | 17
--| 18 | 11
--| 18 | 15
--| 18 | 18
--| 19 | 19
--| 20 | 12
--| 20 | 17
--| 20 | 20
--| 21 | 16
--| 21 | 21
--| 22 | 22
--| 23 | 19
--| 23 | 23
--| 24 | 18
--| 24 | 24
--| 25 | 22
--| 25 | 25
--| 26 | 18
--| 26 | 24
--| 26 | 26
--| 27 | 24
--| 27 | 26
--| 27 | 27
--| 28 | 24
--| 28 | 26
--| 28 | 27
--| 28 | 28
--| 29 | 22
--| 29 | 25
--| 29 | 29
--| 30 | 30
--| 31 | 31
--| 32 | 25
--| 32 | 29
--| 32 | 32
--| 33 | 31
--| 33 | 33
--| 34 | 30
--| 34 | 34
--| 35 | 30
--| 35 | 34
--| 35 | 35
--| 36 | 28
--| 36 | 36
--| 37 | 31
--| 37 | 33
--| 37 | 37
--| 38 | 36
--| 38 | 38
--| 39 | 31
--| 39 | 33
--| 39 | 37
--| 39 | 39
--| 40 | 32
--| 40 | 40
--| 42 | 36
--| 42 | 38
--| 42 | 42
--| 43 | 43
--| 44 | 36
--| 44 | 38
--| 44 | 42
--| 44 | 44
--| 45 | 40
--| 45 | 45
--| 46 | 46
--| 47 | 46
--| 47 | 47
--| 48 | 40
--| 48 | 45
--| 48 | 48
--| 49 | 43
--| 49 | 49

select * from "Copied";
--| venue | fee
--| north | 1097.9
--| south | 217.4
--| west  | 0.5

select * from "Covered";
--| bid
--| 18.6
--| 45.9
--| 14.1
--| 46.8
--| 31.3
--| 20.3
--| 23.7
--| 20
--| 21
--| 14.2
--| 11.4
--| 14.3
--| 42.1
--| 30.1
--| 43.7

select * from "Fees";
--| venue | fees
--| south | 17.4
--| east  | 17.4
--| NULL  | 17.4
--| south | 17.4
--| south | 63.49999999999999
--| south | 155.5
--| south | 155.5
--| south | 155.5
--| east  | 7.399999999999999
--| north | -126.5
--| east  | -274.59999999999997
--| north | -245.29999999999998
--| north | -245.29999999999998
--| NULL  | -245.29999999999998
--| north | -245.29999999999998
--| south | -148.89999999999998
--| south | 68.50000000000001
--| east  | -9.099999999999977
--| east  | -226.49999999999997
--| east  | NULL
--| east  | NULL
--| north | -346
--| NULL  | -346
--| south | -108.6
--| south | -969.1
--| north | 159.50000000000006
--| NULL  | -77.89999999999995
--| east  | -315.29999999999995
--| north | -315.29999999999995
--| south | -28.99999999999994
--| north | 1138.5000000000002
--| east  | -28.99999999999994
--| east  | -315.29999999999995
--| north | -315.29999999999995
--| east  | -315.29999999999995
--| east  | -315.29999999999995
--| south | -1194.9
--| NULL  | -1194.9
--| north | 14.700000000000049

select * from "Firsts";
--| qty | n
--| 9   | 41
--| 8   | 43
--| 3   | 47
--| 7   | 48

select * from "InRange";
--| lots | sym | total
--| 3    | B   | 18
--| 3    | C   | 14
--| 4    | B   | 18
--| 4    | C   | 16
--| 4    | C   | 23
--| 4    | B   | 18
--| 4    | C   | 16
--| 4    | C   | 23
--| 4    | B   | 18
--| 4    | C   | 17
--| 4    | C   | 23
--| 2    | B   | 9
--| 2    | A   | 12
--| 4    | C   | 17
--| 4    | C   | 24
--| 3    | C   | 17
--| 5    | C   | 24
--| 4    | C   | 19
--| 4    | A   | 19
--| 4    | C   | 19
--| 7    | B   | 41
--| 7    | C   | 35
--| 7    | B   | 42
--| 5    | C   | 20
--| 2    | A   | 12
--| 8    | B   | 41
--| 8    | C   | 35
--| 8    | B   | 42
--| 4    | C   | 20
--| 8    | B   | 41
--| 8    | C   | 41
--| 8    | B   | 42
--| 3    | A   | 13
--| 9    | B   | 41
--| 9    | C   | 41
--| 9    | B   | 51
--| 5    | C   | 23
--| 5    | A   | 20
--| 9    | B   | 41
--| 9    | C   | 38
--| 9    | C   | 50
--| 9    | B   | 51

select * from "Known";
--| total
--| 2
--| 7
--| 13
--| 18
--| 23
--| 33
--| 44
--| 53
--| 61
--| 68
--| 79
--| 86
--| 96
--| 109
--| 126
--| 140

select * from "Plain";
--| n  | note      | tags     | doc
--| 1  | odd lot   | {a}      | {"legs": [1, "x"]}
--| 2  | ''        | {a}      | {"legs": [2, "x"]}
--| 3  | block     | {c,NULL} | {"legs": [3, "x"]}
--| 4  | ''        | {c,NULL} | {"legs": [4, "x"]}
--| 5  | block     | {b,a}    | {"legs": [5, "x"]}
--| 6  | block     | NULL     | {"legs": [6, "x"]}
--| 9  | odd lot   | {b,a}    | {"legs": [9, "x"]}
--| 10 | it's né   | {a}      | {"legs": [10, "x"]}
--| 11 | ''        | {a}      | {"legs": [11, "x"]}
--| 12 | it's né   | {c,NULL} | {"legs": [12, "x"]}
--| 13 | NULL      | NULL     | {"legs": [13, "x"]}
--| 14 | NULL      | {}       | {"legs": [14, "x"]}
--| 15 | ''        | {a}      | {"legs": [15, "x"]}
--| 18 | ''        | NULL     | {"legs": [18, "x"]}
--| 19 | block     | {}       | {"legs": [19, "x"]}
--| 20 | it's né   | NULL     | {"legs": [20, "x"]}
--| 21 | odd lot   | NULL     | {"legs": [21, "x"]}
--| 22 | late fill | {}       | {"legs": [22, "x"]}
--| 23 | block     | {}       | {"legs": [23, "x"]}
--| 24 | ''        | {}       | {"legs": [24, "x"]}
--| 27 | ''        | {a}      | {"legs": [27, "x"]}
--| 28 | ''        | {a}      | {"legs": [28, "x"]}
--| 29 | late fill | {c,NULL} | {"legs": [29, "x"]}
--| 30 | it's né   | {c,NULL} | {"legs": [30, "x"]}
--| 31 | odd lot   | {b,a}    | {"legs": [31, "x"]}
--| 32 | late fill | {a}      | {"legs": [32, "x"]}
--| 33 | odd lot   | {c,NULL} | {"legs": [33, "x"]}
--| 36 | ''        | {c,NULL} | {"legs": [36, "x"]}
--| 37 | odd lot   | {}       | {"legs": [37, "x"]}
--| 38 | ''        | {c,NULL} | {"legs": [38, "x"]}
--| 39 | odd lot   | NULL     | {"legs": [39, "x"]}
--| 40 | late fill | {a}      | {"legs": [40, "x"]}
--| 41 | NULL      | {b,a}    | {"legs": [41, "x"]}
--| 42 | ''        | {c,NULL} | {"legs": [42, "x"]}
--| 43 | it's né   | {b,a}    | {"legs": [43, "x"]}
--| 44 | ''        | {}       | {"legs": [44, "x"]}
--| 45 | late fill | NULL     | {"legs": [45, "x"]}
--| 46 | block     | NULL     | {"legs": [46, "x"]}
--| 47 | block     | {}       | {"legs": [47, "x"]}
--| 48 | late fill | {c,NULL} | {"legs": [48, "x"]}
--| 49 | it's né   | {a}      | {"legs": [49, "x"]}

select * from "Totals";
--| sym | flag  | total
--| B   | true  | 41
--| A   | true  | 22
--| C   | false | 38
--| C   | true  | 50
--| B   | false | 51
--| A   | false | 20

select * from "Venues";
--| venue | fee                | opened     | closes   | pause    | small
--| north | 1209.6000000000001 | 2020-02-29 | 17:30:00 | 01:30:00 | 1.5
--| south | 330                | 2024-01-01 | NULL     | NULL     | 2.5
--| west  | 0.5                | NULL       | NULL     | NULL     | NULL
--| far   | 0.5                | NULL       | NULL     | NULL     | NULL

select at, query, stream, reason from freshet.rejected;
--| at                     | query  | stream | reason
--| 2020-01-01 00:00:00.6  | query6 | Quotes | failed
--| 2020-01-01 00:00:01.15 | query4 | Trades | duplicate key
--| 2020-01-01 00:00:01.7  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:02.1  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:02.4  | query3 | Trades | null key
--| 2020-01-01 00:00:02.4  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:02.9  | query3 | Trades | null key
--| 2020-01-01 00:00:02.9  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:02.9  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:03.75 | query4 | Trades | duplicate key
--| 2020-01-01 00:00:03.75 | query6 | Quotes | failed
--| 2020-01-01 00:00:04.25 | query4 | Trades | duplicate key
--| 2020-01-01 00:00:04.25 | query4 | Trades | duplicate key
--| 2020-01-01 00:00:04.7  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:05.15 | query4 | Trades | duplicate key
--| 2020-01-01 00:00:05.4  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:05.4  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:05.85 | query4 | Trades | duplicate key
--| 2020-01-01 00:00:06.4  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:06.9  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:06.9  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:06.9  | query6 | Quotes | failed
--| 2020-01-01 00:00:07.3  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:08.2  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:08.2  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:08.55 | query4 | Trades | duplicate key
--| 2020-01-01 00:00:09.35 | query4 | Trades | duplicate key
--| 2020-01-01 00:00:09.7  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:10.2  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:10.7  | query4 | Trades | duplicate key
--| 2020-01-01 00:00:10.95 | query4 | Trades | duplicate key
--| 2020-01-01 00:00:10.95 | query6 | Quotes | failed
