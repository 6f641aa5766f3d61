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

select * from "Absent";
--| n  | note
--| 2  | ''
--| 3  | block
--| 4  | ''
--| 6  | block
--| 8  | block
--| 9  | odd lot
--| 11 | ''
--| 12 | it's né
--| 13 | NULL
--| 21 | odd lot
--| 23 | block
--| 24 | ''
--| 25 | late fill
--| 27 | ''
--| 28 | ''
--| 30 | it's né
--| 35 | it's né
--| 36 | ''
--| 38 | ''
--| 40 | late fill
--| 43 | it's né
--| 44 | ''
--| 47 | block
--| 48 | late fill
--| 49 | it's né

select * from "AbsentAnd";
--| x  | y
--| 4  | 6
--| 5  | 7
--| 3  | 9
--| 8  | 13
--| 6  | 15
--| 9  | 16
--| 16 | 19
--| 12 | 21
--| 21 | 23
--| 24 | 27
--| 23 | 28
--| 30 | 31
--| 29 | 33
--| 32 | 34
--| 36 | 38
--| 38 | 40
--| 28 | 41
--| 41 | 42
--| 40 | 44
--| 43 | 49

select * from "AbsentAndBySym";
--| x  | y
--| 5  | 7
--| 6  | 15
--| 9  | 16
--| 14 | 18
--| 15 | 20
--| 12 | 21
--| 21 | 23
--| 3  | 25
--| 23 | 28
--| 29 | 33
--| 8  | 34
--| 22 | 35
--| 37 | 39
--| 28 | 42
--| 38 | 44
--| 33 | 45

select * from "AbsentBySym";
--| n  | note
--| 1  | odd lot
--| 2  | ''
--| 3  | block
--| 4  | ''
--| 6  | block
--| 5  | block
--| 8  | block
--| 7  | late fill
--| 9  | odd lot
--| 12 | it's né
--| 14 | NULL
--| 16 | odd lot
--| 21 | odd lot
--| 23 | block
--| 24 | ''
--| 22 | late fill
--| 25 | late fill
--| 26 | ''
--| 27 | ''
--| 28 | ''
--| 29 | late fill
--| 30 | it's né
--| 32 | late fill
--| 33 | odd lot
--| 36 | ''
--| 35 | it's né
--| 37 | odd lot
--| 38 | ''
--| 40 | late fill
--| 41 | NULL
--| 42 | ''
--| 43 | it's né
--| 44 | ''
--| 48 | late fill
--| 49 | it's né
--| 47 | block

select * from "AbsentFirst";
--| bid
--| 28.7
--| 25.9
--| 25.9
--| 33.4
--| 30.7
--| 48.9
--| NULL
--| NULL
--| NULL

select * from "AbsentFirstBySym";
--| bid
--| 28.7
--| 10.3
--| 45.8
--| 45.8
--| 41.6
--| 25.9
--| 25.9
--| 25.9
--| 33.4
--| 33.4
--| 33.4
--| 30.7
--| 30.7
--| 30.7
--| 30.7
--| 30.7
--| 48.9
--| 48.9
--| 48.9
--| 14.6
--| 14.6
--| 14.6
--| 14.6
--| NULL
--| NULL
--| NULL

select * from "AbsentForAnd";
--| x  | y
--| 2  | 3
--| 3  | 9
--| 4  | 9
--| 6  | 9
--| 8  | 9
--| 9  | 12
--| 11 | 12
--| 12 | 16
--| 13 | 16
--| 16 | 19
--| 21 | 23
--| 23 | 25
--| 24 | 25
--| 25 | 28
--| 27 | 28
--| 28 | 41
--| 30 | 41
--| 31 | 41
--| 35 | 41
--| 36 | 41
--| 38 | 41
--| 39 | 41
--| 40 | 41
--| 41 | 42
--| 43 | 46
--| 44 | 46
--| 47 | 49
--| 48 | 49

select * from "AbsentForAndBySym";
--| x  | y
--| 1  | 3
--| 6  | 9
--| 3  | 12
--| 4  | 12
--| 8  | 12
--| 9  | 16
--| 14 | 16
--| 15 | 16
--| 2  | 19
--| 5  | 19
--| 7  | 19
--| 12 | 21
--| 21 | 23
--| 23 | 25
--| 24 | 25
--| 25 | 28
--| 26 | 28
--| 27 | 41
--| 31 | 41
--| 37 | 41
--| 38 | 41
--| 39 | 41
--| 28 | 42
--| 36 | 42
--| 41 | 43
--| 16 | 46
--| 22 | 46
--| 29 | 46
--| 30 | 46
--| 32 | 46
--| 33 | 46
--| 35 | 46
--| 40 | 46
--| 48 | 49

select * from "AbsentForOr";
--| x  | y
--| 4  | 6
--| 2  | NULL
--| 3  | NULL
--| 5  | 7
--| 6  | NULL
--| 7  | 11
--| 8  | NULL
--| 10 | 14
--| 9  | NULL
--| 11 | NULL
--| 12 | NULL
--| 1  | 17
--| 14 | 18
--| 13 | NULL
--| 16 | 19
--| 15 | 20
--| 20 | 22
--| 21 | 23
--| 18 | 24
--| 19 | 25
--| 24 | 27
--| 23 | 28
--| 25 | NULL
--| 27 | NULL
--| 26 | 29
--| 28 | NULL
--| 30 | 31
--| 29 | 33
--| 32 | 34
--| 22 | 35
--| 33 | 37
--| 31 | NULL
--| 36 | 38
--| 37 | 39
--| 35 | NULL
--| 38 | 40
--| 39 | NULL
--| 41 | 42
--| 40 | NULL
--| 43 | NULL
--| 44 | NULL
--| 42 | 46
--| 45 | 47
--| 47 | NULL
--| 48 | NULL
--| 49 | NULL

select * from "AbsentForOrBySym";
--| x  | y
--| 1  | NULL
--| 2  | NULL
--| 3  | NULL
--| 4  | NULL
--| 5  | 7
--| 6  | NULL
--| 8  | NULL
--| 7  | NULL
--| 10 | 14
--| 9  | NULL
--| 12 | NULL
--| 14 | 18
--| 15 | NULL
--| 16 | NULL
--| 20 | 22
--| 21 | 23
--| 23 | 28
--| 24 | NULL
--| 22 | NULL
--| 25 | NULL
--| 26 | NULL
--| 27 | NULL
--| 28 | NULL
--| 29 | 33
--| 30 | NULL
--| 32 | NULL
--| 33 | NULL
--| 31 | NULL
--| 37 | 39
--| 36 | NULL
--| 35 | NULL
--| 38 | NULL
--| 39 | NULL
--| 19 | 43
--| 40 | NULL
--| 41 | NULL
--| 42 | NULL
--| 43 | NULL
--| 44 | NULL
--| 18 | 48
--| 48 | NULL
--| 49 | NULL
--| 47 | NULL

select * from "Both";
--| x  | y  | venue
--| 3  | 4  | NULL
--| 9  | 11 | north
--| 10 | 11 | north
--| 12 | 15 | north
--| 14 | 15 | north
--| 16 | 20 | NULL
--| 18 | 20 | NULL
--| 19 | 20 | NULL
--| 21 | 22 | south
--| 23 | 30 | north
--| 24 | 30 | north
--| 25 | 30 | north
--| 27 | 30 | north
--| 28 | 30 | north

select * from "BothBySym";
--| x  | y  | venue
--| 3  | 4  | NULL
--| 9  | 15 | NULL
--| 10 | 15 | NULL
--| 14 | 15 | NULL
--| 16 | 20 | NULL
--| 18 | 20 | NULL
--| 19 | 31 | south
--| 27 | 31 | north

select * from "BothFirst";
--| n  | bid
--| 4  | 17.2
--| 6  | NULL
--| 15 | 28.7
--| 20 | 41.6
--| 22 | 48.3
--| 35 | 33.4

select * from "BothFirstBySym";
--| n  | bid
--| 6  | 17.2
--| 4  | 28.7
--| 15 | 45.8
--| 20 | 15.1
--| 22 | 25.9
--| 35 | 32.6

select * from "Counted";
--| x  | note      | y  | z  | bid
--| 1  | block     | 10 | 9  | 10.3
--| 9  | it's né   | 12 | 10 | 45.8
--| 13 | NULL      | 19 | 18 | 25.9
--| 17 | ''        | 21 | 19 | 25.9
--| 21 | block     | 24 | 23 | 33.4
--| 25 | ''        | 36 | 34 | 30.7
--| 32 | it's né   | 36 | 34 | 30.7
--| 38 | late fill | 44 | 43 | NULL
--| 42 | it's né   | 44 | 43 | NULL
--| 46 | late fill | 49 | 48 | NULL

select * from "CountedBySym";
--| x  | note      | y  | z  | bid
--| 1  | block     | 8  | 3  | 10.3
--| 9  | it's né   | 18 | 16 | 25.9
--| 12 | odd lot   | 28 | 25 | 30.7
--| 24 | late fill | 36 | 34 | 30.7
--| 17 | block     | 38 | 27 | 48.9
--| 16 | ''        | 40 | 32 | 14.6
--| 40 | block     | 49 | 48 | NULL

select * from "CountedOpen";
--| bid  | x  | y
--| 37.3 | 3  | 14
--| 28.7 | 8  | 14
--| 10.3 | 12 | 19
--| 45.8 | 13 | 19
--| 41.6 | 16 | 19
--| 25.9 | 23 | 27
--| 33.4 | 25 | 28
--| 30.7 | 37 | 41
--| 48.9 | 40 | 43
--| 14.6 | 41 | 44

select * from "CountedOpenBySym";
--| bid  | x  | y
--| 37.3 | 9  | 18
--| 10.3 | 12 | 28
--| 41.6 | 21 | 28
--| 33.4 | 27 | 39

select * from "CountedUpTo";
--| bid  | x    | none
--| 37.3 | NULL | false
--| 28.7 | NULL | false
--| 10.3 | 13   | false
--| 45.8 | 15   | false
--| 41.6 | 18   | false
--| 25.9 | NULL | true
--| 33.4 | 27   | false
--| 30.7 | 39   | false
--| 48.9 | NULL | false
--| 14.6 | NULL | false

select * from "CountedUpToBySym";
--| bid  | x    | none
--| 28.7 | NULL | false
--| 37.3 | 10   | false
--| 45.8 | 16   | false
--| 10.3 | 23   | false
--| 41.6 | 24   | false
--| 33.4 | 37   | false
--| 30.7 | NULL | true
--| 48.9 | 44   | false

select * from "Done";
--| x | y
--| 1 | 2

select * from "DoneBySym";
--| x | y
--| 1 | 3
--| 2 | 5
--| 6 | 9

select * from "Either";
--| x  | y    | bid
--| 3  | 4    | NULL
--| 8  | 15   | NULL
--| 9  | 15   | NULL
--| 10 | 15   | NULL
--| 12 | 15   | NULL
--| 13 | 15   | NULL
--| 14 | 15   | NULL
--| 16 | 20   | NULL
--| 18 | 20   | NULL
--| 19 | 20   | NULL
--| 21 | 22   | NULL
--| 23 | NULL | 20.3
--| 24 | NULL | 20.3
--| 25 | NULL | 20.3
--| 27 | NULL | 20.3
--| 28 | NULL | 20.3
--| 32 | 35   | NULL
--| 34 | 35   | NULL
--| 36 | NULL | 14.3
--| 38 | NULL | 14.3
--| 40 | NULL | 14.3
--| 41 | NULL | 14.3
--| 42 | NULL | 30.1
--| 43 | NULL | 30.1
--| 44 | NULL | 30.1

select * from "EitherBySym";
--| x  | y    | bid
--| 3  | 4    | NULL
--| 9  | 15   | NULL
--| 10 | 15   | NULL
--| 14 | 15   | NULL
--| 16 | 20   | NULL
--| 18 | 20   | NULL
--| 8  | NULL | 20.3
--| 12 | NULL | 20.3
--| 21 | NULL | 20.3
--| 23 | NULL | 20.3
--| 24 | NULL | 20.3
--| 25 | NULL | 20.3
--| 28 | NULL | 20.3
--| 32 | 35   | NULL
--| 34 | NULL | 14.3
--| 36 | NULL | 14.3
--| 19 | NULL | 30.1
--| 27 | NULL | 30.1
--| 38 | NULL | 30.1
--| 41 | NULL | 30.1
--| 43 | NULL | 30.1
--| 44 | NULL | 30.1

select * from "EveryInside";
--| x | bid  | y
--| 6 | 28.7 | 10
--| 6 | 10.3 | 14
--| 6 | 45.8 | 14
--| 6 | 41.6 | 18
--| 6 | 25.9 | 24
--| 6 | 33.4 | 25
--| 6 | 45.4 | 32
--| 6 | 48.9 | 43
--| 6 | 14.6 | 43
--| 6 | NULL | 46
--| 6 | 30.7 | 48

select * from "EveryInsideBySym";
--| x | bid  | y
--| 6 | 45.8 | 14
--| 8 | 10.3 | 24
--| 8 | 41.6 | 24
--| 7 | 33.4 | 43
--| 7 | 48.9 | 43
--| 6 | NULL | 46
--| 6 | 25.9 | 48
--| 6 | 14.6 | 49

select * from "Grouped";
--| x  | venue | y
--| 3  | south | 7
--| 9  | south | 11
--| 12 | south | 15
--| 16 | south | 22
--| 23 | east  | 26
--| 27 | north | 37
--| 38 | south | 45

select * from "GroupedBySym";
--| x  | venue | y
--| 9  | south | 15
--| 16 | south | 22
--| 3  | south | 26
--| 19 | east  | 31
--| 40 | east  | 45
--| 38 | south | 47

select * from "Indexed";
--| n  | tags     | bid
--| 10 | {a}      | 45.8
--| 17 | {c,NULL} | NULL
--| 15 | {a}      | 46.8
--| 20 | NULL     | 46.8
--| 14 | {}       | 25.9
--| 18 | NULL     | 25.9
--| 7  | {b,a}    | 43.4
--| 19 | {}       | 33.4
--| 24 | {}       | 30.7
--| 26 | {}       | 21
--| 34 | {}       | 14.2
--| 31 | {b,a}    | 27.5
--| 37 | {}       | 42.1
--| 39 | NULL     | 42.1
--| 45 | NULL     | 43.7
--| 46 | NULL     | NULL

select * from "IndexedBySym";
--| n  | tags     | bid
--| 10 | {a}      | 45.8
--| 17 | {c,NULL} | NULL
--| 15 | {a}      | 46.8
--| 20 | NULL     | 46.8
--| 14 | {}       | 25.9
--| 18 | NULL     | 25.9
--| 7  | {b,a}    | 43.4
--| 19 | {}       | 33.4
--| 24 | {}       | 30.7
--| 26 | {}       | 21
--| 34 | {}       | 14.2
--| 31 | {b,a}    | 27.5
--| 37 | {}       | 42.1
--| 39 | NULL     | 42.1
--| 45 | NULL     | 43.7
--| 46 | NULL     | NULL

select * from "Once";
--| note  | tags     | n
--| block | {c,NULL} | 45

select * from "OnceBySym";
--| note | tags | n

select * from "Overlapping";
--| x  | note      | doc                 | y  | stamp
--| 2  | ''        | {"legs": [2, "x"]}  | 4  | 1577836800350
--| 3  | block     | {"legs": [3, "x"]}  | 4  | 1577836800600
--| 7  | late fill | {"legs": [7, "x"]}  | 11 | 1577836801700
--| 8  | block     | {"legs": [8, "x"]}  | 11 | 1577836801700
--| 9  | odd lot   | {"legs": [9, "x"]}  | 11 | 1577836802100
--| 10 | it's né   | {"legs": [10, "x"]} | 11 | 1577836802100
--| 5  | block     | {"legs": [5, "x"]}  | 12 | 1577836801150
--| 15 | ''        | {"legs": [15, "x"]} | 21 | 1577836803200
--| 17 | it's né   | {"legs": [17, "x"]} | 21 | 1577836803750
--| 19 | block     | {"legs": [19, "x"]} | 21 | 1577836804250
--| 20 | it's né   | {"legs": [20, "x"]} | 21 | 1577836804250
--| 24 | ''        | {"legs": [24, "x"]} | 25 | 1577836805150
--| 14 | NULL      | {"legs": [14, "x"]} | 27 | 1577836802900
--| 28 | ''        | {"legs": [28, "x"]} | 30 | 1577836805850
--| 29 | late fill | {"legs": [29, "x"]} | 30 | 1577836806400
--| 34 | it's né   | {"legs": [34, "x"]} | 35 | 1577836807300
--| 37 | odd lot   | {"legs": [37, "x"]} | 39 | 1577836807750
--| 38 | ''        | {"legs": [38, "x"]} | 39 | 1577836808200
--| 16 | odd lot   | {"legs": [16, "x"]} | 41 | 1577836803750
--| 31 | odd lot   | {"legs": [31, "x"]} | 41 | 1577836806900
--| 36 | ''        | {"legs": [36, "x"]} | 41 | 1577836807300
--| 40 | late fill | {"legs": [40, "x"]} | 41 | 1577836808550
--| 44 | ''        | {"legs": [44, "x"]} | 47 | 1577836809700
--| 46 | block     | {"legs": [46, "x"]} | 47 | 1577836810700

select * from "OverlappingBySym";
--| x  | note      | doc                 | y  | stamp
--| 3  | block     | {"legs": [3, "x"]}  | 4  | 1577836800600
--| 8  | block     | {"legs": [8, "x"]}  | 12 | 1577836801700
--| 9  | odd lot   | {"legs": [9, "x"]}  | 16 | 1577836802100
--| 20 | it's né   | {"legs": [20, "x"]} | 22 | 1577836804250
--| 24 | ''        | {"legs": [24, "x"]} | 25 | 1577836805150
--| 7  | late fill | {"legs": [7, "x"]}  | 27 | 1577836801700
--| 17 | it's né   | {"legs": [17, "x"]} | 27 | 1577836803750
--| 19 | block     | {"legs": [19, "x"]} | 27 | 1577836804250
--| 10 | it's né   | {"legs": [10, "x"]} | 30 | 1577836802100
--| 14 | NULL      | {"legs": [14, "x"]} | 30 | 1577836802900
--| 15 | ''        | {"legs": [15, "x"]} | 30 | 1577836803200
--| 29 | late fill | {"legs": [29, "x"]} | 30 | 1577836806400
--| 37 | odd lot   | {"legs": [37, "x"]} | 39 | 1577836807750
--| 38 | ''        | {"legs": [38, "x"]} | 39 | 1577836808200
--| 2  | ''        | {"legs": [2, "x"]}  | 41 | 1577836800350
--| 5  | block     | {"legs": [5, "x"]}  | 41 | 1577836801150
--| 31 | odd lot   | {"legs": [31, "x"]} | 41 | 1577836806900
--| 44 | ''        | {"legs": [44, "x"]} | 47 | 1577836809700
--| 40 | late fill | {"legs": [40, "x"]} | 49 | 1577836808550

select * from "Sequence";
--| x  | tags     | note      | y
--| 1  | {a}      | ''        | 3
--| 6  | NULL     | late fill | 8
--| 7  | {b,a}    | block     | 9
--| 8  | {}       | odd lot   | 10
--| 10 | {a}      | ''        | 12
--| 11 | {a}      | it's né   | 13
--| 12 | {c,NULL} | NULL      | 14
--| 14 | {}       | ''        | 16
--| 15 | {a}      | odd lot   | 17
--| 16 | {c,NULL} | it's né   | 18
--| 17 | {c,NULL} | ''        | 19
--| 19 | {}       | it's né   | 21
--| 21 | NULL     | late fill | 23
--| 22 | {}       | block     | 24
--| 23 | {}       | ''        | 25
--| 24 | {}       | late fill | 26
--| 25 | {}       | ''        | 27
--| 26 | {}       | ''        | 28
--| 27 | {a}      | ''        | 29
--| 30 | {c,NULL} | odd lot   | 32
--| 31 | {b,a}    | late fill | 33
--| 32 | {a}      | odd lot   | 34
--| 34 | {}       | it's né   | 36
--| 35 | NULL     | ''        | 37
--| 36 | {c,NULL} | odd lot   | 38
--| 37 | {}       | ''        | 39
--| 38 | {c,NULL} | odd lot   | 40
--| 39 | NULL     | late fill | 41
--| 40 | {a}      | NULL      | 42
--| 41 | {b,a}    | ''        | 43
--| 42 | {c,NULL} | it's né   | 44
--| 43 | {b,a}    | ''        | 45
--| 44 | {}       | late fill | 46
--| 45 | NULL     | block     | 47
--| 46 | NULL     | block     | 48
--| 47 | {}       | late fill | 49

select * from "SequenceAbsent";
--| bid
--| 17.2
--| NULL
--| 28.7
--| 45.9
--| 10.3
--| 45.8
--| NULL
--| 41.6
--| NULL
--| 48.3
--| 43.4
--| 31.3
--| 20.3
--| 23.7
--| NULL
--| 30.7
--| 14.2
--| 48.9
--| 14.6
--| 14.3
--| 42.1
--| 30.1
--| 43.7
--| NULL

select * from "SequenceAbsentBySym";
--| bid
--| 17.2
--| 37.3
--| 18.6
--| NULL
--| 28.7
--| 45.9
--| 10.3
--| 45.8
--| NULL
--| 41.6
--| 14.1
--| 15.1
--| NULL
--| 46.8
--| 48.3
--| 25.9
--| 43.4
--| 31.3
--| 20.3
--| 45.4
--| 23.7
--| 20
--| NULL
--| 30.7
--| 14.2
--| 48.9
--| 14.6
--| 14.3
--| 42.1
--| 30.1
--| 43.7
--| 21.2
--| NULL

select * from "SequenceBySym";
--| x  | tags     | note      | y
--| 3  | {c,NULL} | ''        | 8
--| 6  | NULL     | odd lot   | 10
--| 4  | {c,NULL} | block     | 12
--| 9  | {b,a}    | it's né   | 14
--| 14 | {}       | ''        | 16
--| 5  | {b,a}    | late fill | 17
--| 15 | {a}      | odd lot   | 18
--| 7  | {b,a}    | it's né   | 19
--| 8  | {}       | it's né   | 21
--| 12 | {c,NULL} | odd lot   | 23
--| 21 | NULL     | block     | 24
--| 23 | {}       | ''        | 25
--| 24 | {}       | late fill | 26
--| 17 | {c,NULL} | block     | 27
--| 25 | {}       | ''        | 28
--| 20 | NULL     | late fill | 29
--| 29 | {c,NULL} | it's né   | 32
--| 30 | {c,NULL} | late fill | 33
--| 26 | {}       | ''        | 34
--| 28 | {a}      | it's né   | 36
--| 27 | {a}      | odd lot   | 37
--| 31 | {b,a}    | odd lot   | 38
--| 37 | {}       | ''        | 39
--| 33 | {c,NULL} | it's né   | 40
--| 38 | {c,NULL} | odd lot   | 41
--| 34 | {}       | ''        | 42
--| 39 | NULL     | NULL      | 43
--| 41 | {b,a}    | it's né   | 44
--| 35 | NULL     | late fill | 45
--| 40 | {a}      | late fill | 46
--| 43 | {b,a}    | ''        | 47
--| 45 | NULL     | block     | 48
--| 46 | NULL     | late fill | 49

select * from "SequenceEither";
--| x  | y    | bid
--| 1  | NULL | 17.2
--| 2  | NULL | 37.3
--| 6  | NULL | 28.7
--| 7  | 8    | NULL
--| 9  | 10   | NULL
--| 10 | NULL | 10.3
--| 11 | 12   | NULL
--| 12 | NULL | 45.8
--| 13 | 14   | NULL
--| 14 | NULL | NULL
--| 17 | 18   | NULL
--| 18 | NULL | 15.1
--| 21 | NULL | 25.9
--| 22 | 23   | NULL
--| 23 | 24   | NULL
--| 24 | NULL | 33.4
--| 26 | 27   | NULL
--| 27 | NULL | 31.3
--| 28 | NULL | 45.4
--| 30 | NULL | 23.7
--| 31 | 32   | NULL
--| 33 | NULL | 20
--| 35 | 36   | NULL
--| 36 | NULL | 30.7
--| 37 | NULL | 21
--| 40 | NULL | 11.4
--| 42 | 43   | NULL
--| 43 | NULL | 42.1
--| 45 | NULL | NULL
--| 46 | NULL | 21.2
--| 47 | 48   | NULL
--| 48 | 49   | NULL
--| 49 | NULL | NULL

select * from "SequenceEitherBySym";
--| x  | y    | bid
--| 1  | 3    | NULL
--| 2  | NULL | NULL
--| 6  | 9    | NULL
--| 9  | 10   | NULL
--| 10 | NULL | 45.8
--| 14 | NULL | NULL
--| 12 | NULL | 41.6
--| 15 | 16   | NULL
--| 16 | 18   | NULL
--| 18 | NULL | 15.1
--| 17 | NULL | NULL
--| 19 | NULL | 48.3
--| 21 | 23   | NULL
--| 23 | 24   | NULL
--| 22 | NULL | 32.6
--| 24 | 25   | NULL
--| 26 | 28   | NULL
--| 27 | NULL | 45.4
--| 30 | NULL | 23.7
--| 33 | NULL | 20
--| 31 | NULL | NULL
--| 34 | 36   | NULL
--| 36 | NULL | 30.7
--| 37 | 38   | NULL
--| 35 | 40   | NULL
--| 40 | NULL | 11.4
--| 41 | 43   | NULL
--| 43 | NULL | 42.1
--| 45 | NULL | NULL
--| 46 | 48   | NULL
--| 48 | 49   | NULL
--| 49 | NULL | NULL

select * from "SequenceOnce";
--| x | y | z
--| 1 | 2 | 44

select * from "SequenceOnceBySym";
--| x | y | z
--| 6 | 9 | 40
--| 2 | 5 | 44

select * from "SequenceOptional";
--| x  | y    | bid
--| 1  | NULL | 17.2
--| 2  | NULL | 37.3
--| 4  | NULL | 18.6
--| 6  | NULL | 28.7
--| 7  | 8    | 45.9
--| 9  | 10   | 10.3
--| 11 | 12   | 45.8
--| 13 | 14   | NULL
--| 15 | NULL | 14.1
--| 17 | 18   | 15.1
--| 20 | NULL | 46.8
--| 21 | NULL | 25.9
--| 23 | 24   | 33.4
--| 26 | 27   | 31.3
--| 28 | NULL | 45.4
--| 30 | NULL | 23.7
--| 33 | NULL | 20
--| 35 | 36   | 30.7
--| 37 | NULL | 21
--| 39 | NULL | 27.5
--| 40 | NULL | 11.4
--| 41 | NULL | 14.3
--| 42 | 43   | 42.1
--| 44 | NULL | 30.1
--| 45 | NULL | NULL
--| 46 | NULL | 21.2
--| 48 | 49   | NULL

select * from "SequenceOptionalBySym";
--| x  | y    | bid
--| 4  | NULL | 18.6
--| 2  | NULL | NULL
--| 8  | NULL | 45.9
--| 9  | 10   | 45.8
--| 14 | NULL | NULL
--| 7  | NULL | 14.1
--| 12 | NULL | 41.6
--| 16 | 18   | 15.1
--| 17 | NULL | NULL
--| 20 | NULL | 46.8
--| 19 | NULL | 48.3
--| 22 | NULL | 32.6
--| 27 | NULL | 45.4
--| 26 | 28   | 20.3
--| 30 | NULL | 23.7
--| 33 | NULL | 20
--| 31 | NULL | NULL
--| 34 | 36   | 30.7
--| 39 | NULL | 27.5
--| 35 | 40   | 11.4
--| 41 | 43   | 42.1
--| 44 | NULL | 30.1
--| 45 | NULL | NULL
--| 48 | 49   | NULL

select * from "SequencePlus";
--| x  | y  | z
--| 1  | 2  | 3
--| 7  | 8  | 10
--| 11 | 12 | 14
--| 15 | 16 | 19
--| 20 | 21 | 21
--| 22 | 23 | 29
--| 31 | 32 | 34

select * from "SequencePlusBySym";
--| x  | y  | z
--| 1  | 3  | 3
--| 6  | 9  | 14
--| 15 | 16 | 18
--| 22 | 29 | 29
--| 7  | 17 | 27
--| 30 | 32 | 33

select * from "SequenceStar";
--| x  | y
--| 3  | NULL
--| 8  | 14
--| 16 | 19
--| 21 | NULL
--| 23 | 34

select * from "SequenceStarBySym";
--| x  | y
--| 3  | NULL
--| 9  | 14
--| 16 | 18
--| 32 | 33

select at, query, stream, reason from freshet.rejected;
--| at                    | query       | stream | reason
--| 2020-01-01 00:00:02.4 | partition1  | Trades | null key
--| 2020-01-01 00:00:02.4 | partition2  | Trades | null key
--| 2020-01-01 00:00:02.4 | partition3  | Trades | null key
--| 2020-01-01 00:00:02.4 | partition4  | Trades | null key
--| 2020-01-01 00:00:02.4 | partition5  | Trades | null key
--| 2020-01-01 00:00:02.4 | partition6  | Trades | null key
--| 2020-01-01 00:00:02.4 | partition7  | Trades | null key
--| 2020-01-01 00:00:02.4 | partition8  | Trades | null key
--| 2020-01-01 00:00:02.4 | partition9  | Trades | null key
--| 2020-01-01 00:00:02.4 | partition10 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition11 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition12 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition13 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition14 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition15 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition16 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition17 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition18 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition19 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition20 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition21 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition22 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition23 | Trades | null key
--| 2020-01-01 00:00:02.4 | partition24 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition1  | Trades | null key
--| 2020-01-01 00:00:02.9 | partition2  | Trades | null key
--| 2020-01-01 00:00:02.9 | partition3  | Trades | null key
--| 2020-01-01 00:00:02.9 | partition4  | Trades | null key
--| 2020-01-01 00:00:02.9 | partition5  | Trades | null key
--| 2020-01-01 00:00:02.9 | partition6  | Trades | null key
--| 2020-01-01 00:00:02.9 | partition7  | Trades | null key
--| 2020-01-01 00:00:02.9 | partition8  | Trades | null key
--| 2020-01-01 00:00:02.9 | partition9  | Trades | null key
--| 2020-01-01 00:00:02.9 | partition10 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition11 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition12 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition13 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition14 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition15 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition16 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition17 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition18 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition19 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition20 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition21 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition22 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition23 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition24 | Trades | null key
