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

advance clock by 5 sec;
flush;

select * from "Marked";
--~ n  | bid
--~ 27 | 33.4
--~ 21 | 41.6
--~ 23 | 41.6
--~ 24 | 41.6
--~ 25 | 41.6
--~ 26 | 41.6
--~ 28 | 41.6
--~ 29 | 31.3
--~ 30 | 31.3
--~ 32 | 23.7
--~ 33 | 23.7
--~ 31 | 45.4
--~ 34 | 20.3
--~ 36 | 20.3
--~ 37 | NULL
--~ 38 | NULL
--~ 39 | NULL
--~ 35 | 20
--~ 40 | 20
--~ 41 | 48.9
--~ 43 | 42.1
--~ 44 | 42.1
--~ 42 | 14.3

select * from "Rises";
--~ x  | y  | high
--~ 14 | 29 | 8
--~ 15 | 29 | 8
--~ 16 | 29 | 8
--~ 18 | 29 | 8
--~ 20 | 30 | 8
--~ 19 | 31 | 8
--~ 22 | 32 | 8
--~ 21 | 34 | 9
--~ 23 | 34 | 9
--~ 24 | 34 | 9
--~ 25 | 36 | 9
--~ 26 | 36 | 9
--~ 27 | 37 | 8
--~ 29 | 40 | 8
--~ 30 | 40 | 8
--~ 31 | 41 | 9
--~ 28 | 42 | 9

select * from "Totals";
--~ sym | a  | b   | notes
--~ B   | 36 | 84  | {"it's né","odd lot",block,""}
--~ C   | 9  | 60  | {"","it's né","late fill"}
--~ B   | 34 | 96  | {"odd lot",block,"",""}
--~ A   | 15 | 46  | {block,""}
--~ B   | 42 | 121 | {"odd lot",block,"","","late fill"}
--~ B   | 45 | 147 | {"odd lot",block,"","","late fill",""}
--~ C   | 4  | 51  | {"late fill","late fill"}
--~ C   | 6  | 81  | {"late fill","late fill","it's né"}
--~ C   | 9  | 114 | {"late fill","late fill","it's né","odd lot"}
--~ C   | 14 | 146 | {"late fill","late fill","it's né","odd lot","late fill"}
--~ A   | 9  | 58  | {"","odd lot"}
--~ B   | 17 | 87  | {"late fill","",""}
--~ C   | 14 | 159 | {"late fill","it's né","odd lot","late fill","it's né"}
--~ B   | 14 | 96  | {"","","it's né"}
--~ A   | 5  | 68  | {"odd lot","odd lot"}
--~ A   | 11 | 106 | {"odd lot","odd lot",""}
--~ A   | 14 | 145 | {"odd lot","odd lot","","odd lot"}
--~ C   | 12 | 107 | {"late fill","it's né","late fill"}
--~ B   | 20 | 112 | {"","it's né",""}
--~ A   | 20 | 157 | {"odd lot","","odd lot","it's né"}
--~ A   | 29 | 198 | {"odd lot","","odd lot","it's né",NULL}
--~ A   | 35 | 242 | {"odd lot","","odd lot","it's né",NULL,""}

select at, query, stream, reason from freshet.rejected;
--~ at | query | stream | reason
