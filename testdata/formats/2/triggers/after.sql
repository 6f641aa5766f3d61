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

from Started select triggered_time insert into LaterStarts;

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

select * from "Later";
--| triggered_time
--| 1577836807600
--| 1577836808300
--| 1577836809000
--| 1577836809700
--| 1577836810400
--| 1577836811100
--| 1577836811800
--| 1577836812500
--| 1577836813200
--| 1577836813900
--| 1577836814600
--| 1577836815300
--| 1577836816000

select * from "LaterStarts";
--| triggered_time
--| 1577836800000

select * from "Periodic";
--| triggered_time
--| 1577836801300
--| 1577836802600
--| 1577836803900
--| 1577836805200
--| 1577836806500
--| 1577836807800
--| 1577836809100
--| 1577836810400
--| 1577836811700
--| 1577836813000
--| 1577836814300
--| 1577836815600

select * from "Samples";
--| triggered_time | n
--| 1577836803000  | 13
--| 1577836803000  | 14
--| 1577836806000  | 27
--| 1577836806000  | 28
--| 1577836809000  | 39
--| 1577836809000  | 40
--| 1577836812000  | 48
--| 1577836812000  | 49
--| 1577836815000  | 48
--| 1577836815000  | 49

select * from "Scheduled";
--| triggered_time
--| 1577836803000
--| 1577836806000
--| 1577836809000
--| 1577836812000
--| 1577836815000

select * from "Started";
--| triggered_time
--| 1577836800000

select * from "Starts";
--| triggered_time
--| 1577836800000

select * from "Ticks";
--| triggered_time | ticks
--| 1577836801300  | 1
--| 1577836802600  | 2
--| 1577836803900  | 3
--| 1577836805200  | 4
--| 1577836806500  | 5
--| 1577836807800  | 6
--| 1577836809100  | 7
--| 1577836810400  | 8
--| 1577836811700  | 9
--| 1577836813000  | 10
--| 1577836814300  | 11
--| 1577836815600  | 12

select at, query, stream, reason from freshet.rejected;
--| at | query | stream | reason
