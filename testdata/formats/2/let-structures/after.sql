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

select * from "AfterAWindow";
--| n  | totals
--| 1  | {27}
--| 2  | {11}
--| 3  | {27}
--| 4  | {27}
--| 5  | {11}
--| 6  | {32}
--| 7  | {11}
--| 8  | {27}
--| 9  | {32}
--| 10 | {32}
--| 11 | {7}
--| 12 | {27}
--| 13 | {7}
--| 14 | {32}
--| 15 | {32}
--| 16 | {32}
--| 17 | {11}
--| 18 | {14,32}
--| 19 | {11,15}
--| 20 | {14,32}
--| 21 | {27,45}
--| 22 | {14,32}
--| 23 | {27,45}
--| 24 | {27,45}
--| 25 | {27,45}
--| 26 | {27,45}
--| 27 | {11,15}
--| 28 | {27,45}
--| 29 | {14,32}
--| 30 | {14,32}
--| 31 | {11,15,31}
--| 32 | {14,15,32}
--| 33 | {14,15,32}
--| 34 | {20,27,45}
--| 35 | {14,15,32}
--| 36 | {20,27,45}
--| 37 | {11,15,31}
--| 38 | {11,15,31}
--| 39 | {11,15,31}
--| 40 | {14,15,32}
--| 41 | {11,15,31}
--| 42 | {20,27,45}
--| 43 | {11,15,31}
--| 44 | {9,11,15,31}
--| 45 | {14,15,27,32}
--| 46 | {14,15,27,32}
--| 47 | {9,11,15,31}
--| 48 | {14,15,27,32}
--| 49 | {14,15,27,32}

select * from "BySym";
--| n  | latest
--| 1  | {1}
--| 2  | {2}
--| 3  | {1,3}
--| 4  | {1,3,4}
--| 5  | {2,5}
--| 6  | {6}
--| 7  | {2,5,7}
--| 8  | {1,3,4,8}
--| 9  | {6,9}
--| 10 | {10}
--| 12 | {12}
--| 14 | {10,14}
--| 15 | {10,14,15}
--| 16 | {10,14,15,16}
--| 17 | {17}
--| 18 | {6,9,18}
--| 19 | {17,19}
--| 20 | {6,9,18,20}
--| 21 | {1,3,4,8,21}
--| 22 | {10,14,15,16,22}
--| 23 | {12,23}
--| 24 | {12,23,24}
--| 25 | {3,4,8,21,25}
--| 26 | {12,23,24,26}
--| 27 | {17,19,27}
--| 28 | {12,23,24,26,28}
--| 29 | {14,15,16,22,29}
--| 30 | {6,9,18,20,30}
--| 31 | {17,19,27,31}
--| 32 | {15,16,22,29,32}
--| 33 | {16,22,29,32,33}
--| 34 | {23,24,26,28,34}
--| 35 | {9,18,20,30,35}
--| 36 | {4,8,21,25,36}
--| 37 | {17,19,27,31,37}
--| 38 | {19,27,31,37,38}
--| 39 | {2,5,7,39}
--| 40 | {22,29,32,33,40}
--| 41 | {2,5,7,39,41}
--| 42 | {24,26,28,34,42}
--| 43 | {27,31,37,38,43}
--| 44 | {5,7,39,41,44}
--| 45 | {18,20,30,35,45}
--| 46 | {29,32,33,40,46}
--| 47 | {7,39,41,44,47}
--| 48 | {20,30,35,45,48}
--| 49 | {30,35,45,48,49}

select * from "Hashes";
--| n  | a                   | b     | c                                          | e                          | f
--| 1  | {4}                 | false | {}                                         | {}                         | 0
--| 2  | {4,3}               | false | {""}                                       | {25.4}                     | 1
--| 3  | {4,3,8}             | false | {block}                                    | {25.2}                     | 1
--| 4  | {4,3,8}             | false | {block,""}                                 | {25.2,49.1}                | 2
--| 5  | {4,3,8,2}           | false | {"",block}                                 | {25.4,26.2}                | 2
--| 6  | {1}                 | false | {}                                         | {}                         | 0
--| 7  | {4,3,8,2}           | true  | {"",block,"late fill"}                     | {25.4,26.2,13.3}           | 3
--| 8  | {4,3,8,2}           | false | {block,""}                                 | {10.3,49.1}                | 2
--| 9  | {1,8}               | false | {"odd lot"}                                | {11.5}                     | 1
--| 10 | {4,3,8,2,7}         | false | {"odd lot","it's né"}                      | {11.5,23.7}                | 2
--| 11 | {4,3,8,2,7}         | true  | {""}                                       | {39.1}                     | 1
--| 12 | {1,8}               | false | {block,"","it's né"}                       | {10.3,49.1,45.8}           | 3
--| 13 | {4,3,8,2,7,5}       | false | {""}                                       | {39.1}                     | 1
--| 14 | {4,3,8,2,7,5}       | true  | {"odd lot","it's né"}                      | {11.5,23.7}                | 2
--| 15 | {4,3,8,2,7,5,1}     | false | {"it's né",""}                             | {23.7,23.5}                | 2
--| 16 | {4,3,2,7,5,1}       | true  | {"it's né","","odd lot"}                   | {23.7,23.5,32.3}           | 3
--| 17 | {1,8,4}             | false | {"",block,"late fill","it's né"}           | {25.4,26.2,13.3,22.2}      | 4
--| 18 | {1,8,4,7}           | false | {"it's né","","odd lot"}                   | {23.7,23.5,32.3}           | 3
--| 19 | {1,8,4,7}           | true  | {"",block,"late fill","it's né"}           | {25.4,23.5,13.3,22.2}      | 4
--| 20 | {8,4,7}             | true  | {"it's né",""}                             | {16.8,23.5}                | 2
--| 21 | {4,3,2,7,5,1,9}     | false | {block,"","it's né","odd lot"}             | {10.3,49.1,45.8,39.6}      | 4
--| 22 | {4,3,2,7,5,1,9}     | true  | {"it's né","","late fill"}                 | {16.8,23.5,36.6}           | 3
--| 23 | {8,4,7,9}           | false | {block,"","it's né","odd lot"}             | {39.4,49.1,45.8,39.6}      | 4
--| 24 | {8,4,9}             | true  | {block,"","it's né","odd lot"}             | {39.4,21.4,45.8,39.6}      | 4
--| 25 | {4,3,2,7,5,1,9,8}   | false | {block,"","it's né","odd lot","late fill"} | {39.4,21.4,45.8,39.6,37.9} | 5
--| 26 | {8,4,9,3}           | false | {block,"","it's né","odd lot","late fill"} | {39.4,38.2,45.8,39.6,37.9} | 5
--| 27 | {8,4,9,3,7}         | false | {"",block,"late fill","it's né"}           | {39.9,23.5,13.3,22.2}      | 4
--| 28 | {8,4,3,7}           | true  | {block,"","it's né","odd lot","late fill"} | {39.4,16.1,45.8,39.6,37.9} | 5
--| 29 | {4,3,2,7,5,1,9,8}   | true  | {"it's né","","late fill"}                 | {16.8,23.5,28.8}           | 3
--| 30 | {8,4,3,7,2}         | false | {"it's né","","late fill"}                 | {44.6,23.5,28.8}           | 3
--| 31 | {8,4,3,7,2}         | true  | {"",block,"late fill","it's né","odd lot"} | {39.9,23.5,13.3,22.2,31.9} | 5
--| 32 | {4,3,2,7,1,9,8}     | true  | {"it's né","","late fill"}                 | {44.6,23.5,34.8}           | 3
--| 33 | {4,3,2,7,1,9,8}     | true  | {"it's né","","late fill","odd lot"}       | {44.6,23.5,34.8,45.4}      | 4
--| 34 | {8,4,3,7,2,5}       | false | {block,"","it's né","odd lot","late fill"} | {39.4,16.1,16.6,39.6,37.9} | 5
--| 35 | {8,4,3,7,2,5,1}     | false | {"it's né","","late fill"}                 | {42.2,23.5,34.8}           | 3
--| 36 | {4,3,2,7,1,9,8}     | false | {block,"","it's né","odd lot","late fill"} | {39.4,30.8,16.6,39.6,37.9} | 5
--| 37 | {8,4,3,7,2,5,1}     | true  | {"",block,"late fill","it's né","odd lot"} | {39.9,23.5,13.3,22.2,14.5} | 5
--| 38 | {8,4,3,7,2,5,1,6}   | false | {"",block,"late fill","it's né","odd lot"} | {12.7,23.5,13.3,22.2,14.5} | 5
--| 39 | {4,3,2,7,1,9,8}     | true  | {"",block,"late fill","it's né","odd lot"} | {12.7,23.5,13.3,22.2,39.1} | 5
--| 40 | {4,3,2,7,1,9,8}     | false | {"it's né","","late fill"}                 | {42.2,23.5,17.6}           | 3
--| 41 | {4,3,2,7,1,9,8}     | true  | {"",block,"late fill","it's né","odd lot"} | {12.7,23.5,13.3,22.2,39.1} | 5
--| 42 | {8,4,3,7,2,5,1,6,9} | false | {block,"","it's né","odd lot","late fill"} | {39.4,28.3,16.6,39.6,37.9} | 5
--| 43 | {8,4,3,7,2,5,1,6,9} | true  | {"",block,"late fill","it's né","odd lot"} | {12.7,23.5,13.3,40.2,39.1} | 5
--| 44 | {4,3,2,7,1,9,8}     | false | {"",block,"late fill","it's né","odd lot"} | {14.1,23.5,13.3,40.2,39.1} | 5
--| 45 | {8,4,3,7,2,5,1,6,9} | true  | {"it's né","","late fill"}                 | {42.2,23.5,17.6}           | 3
--| 46 | {4,3,2,7,1,9,8}     | true  | {"it's né","","late fill",block}           | {42.2,23.5,17.6,20.6}      | 4
--| 47 | {4,3,2,7,1,9,8}     | true  | {"",block,"late fill","it's né","odd lot"} | {14.1,39.5,13.3,40.2,39.1} | 5
--| 48 | {8,4,3,2,5,1,6,9}   | true  | {"it's né","","late fill",block}           | {42.2,23.5,20.5,20.6}      | 4
--| 49 | {8,4,3,2,5,1,6,9}   | true  | {"it's né","","late fill",block}           | {33.7,23.5,20.5,20.6}      | 4

select * from "Lists";
--| n  | a                                                          | b       | c         | e                                                        | f  | g
--| 1  | {"odd lot"}                                                | odd lot | NULL      | {1}                                                      | -1 | true
--| 2  | {""}                                                       | ''      | NULL      | {2}                                                      | -1 | true
--| 3  | {"odd lot",block}                                          | odd lot | odd lot   | {1,3}                                                    | 3  | false
--| 4  | {"odd lot",block,""}                                       | odd lot | block     | {1,3,4}                                                  | 3  | false
--| 5  | {"",block}                                                 | ''      | ''        | {500,5}                                                  | 5  | false
--| 6  | {C}                                                        | C       | NULL      | {6}                                                      | -1 | true
--| 7  | {"",block,"late fill"}                                     | ''      | block     | {700,5,7}                                                | 5  | false
--| 8  | {"odd lot",block,"",block}                                 | odd lot | ''        | {1,3,4,8}                                                | 3  | false
--| 9  | {C,C}                                                      | C       | C         | {6,9}                                                    | 9  | false
--| 10 | {C,C,"it's né"}                                            | C       | C         | {6,9,10}                                                 | 9  | false
--| 11 | {""}                                                       | ''      | NULL      | {1100}                                                   | -1 | true
--| 12 | {B,"odd lot",block,"",block}                               | B       | block     | {1,3,4,8}                                                | 3  | false
--| 13 | {""}                                                       | ''      | ''        | {1100,13}                                                | 13 | false
--| 14 | {C,C,"it's né"}                                            | C       | it's né   | {6,9,10,14}                                              | 9  | false
--| 15 | {C,C,"it's né",""}                                         | C       | it's né   | {6,9,10,14,15}                                           | 9  | false
--| 16 | {C,C,"it's né","","odd lot"}                               | C       | ''        | {6,9,10,14,15,16}                                        | 9  | false
--| 17 | {A,"",block,"late fill"}                                   | A       | late fill | {700,5,7,17}                                             | 5  | false
--| 18 | {C,C,C,"it's né","","odd lot"}                             | C       | odd lot   | {6,9,10,14,15,16,18}                                     | 9  | false
--| 19 | {A,A,"",block,"late fill"}                                 | A       | late fill | {700,5,7,17,19}                                          | 5  | false
--| 20 | {C,C,C,"it's né","","odd lot"}                             | C       | odd lot   | {6,9,10,14,15,16,18,20}                                  | 9  | false
--| 21 | {B,"odd lot",block,"",block,"odd lot"}                     | B       | block     | {1,3,4,8}                                                | 3  | false
--| 22 | {C,C,"it's né","","odd lot","late fill"}                   | C       | odd lot   | {6,9,10,14,15,16,18,20,22}                               | 9  | false
--| 23 | {B,B,"odd lot",block,"",block}                             | B       | odd lot   | {1,3,4,8}                                                | 3  | false
--| 24 | {B,B,B,"odd lot",block,""}                                 | B       | block     | {1,3,4,8,24}                                             | 3  | false
--| 25 | {B,B,B,"odd lot",block,""}                                 | B       | ''        | {1,3,4,8,24,25}                                          | 3  | false
--| 26 | {B,B,B,"odd lot",block,""}                                 | B       | ''        | {1,3,4,8,24,25,26}                                       | 3  | false
--| 27 | {A,A,A,"",block,"late fill"}                               | A       | late fill | {700,5,7,17,19,27}                                       | 5  | false
--| 28 | {B,B,B,B,"odd lot",block}                                  | B       | ''        | {1,3,4,8,24,25,26}                                       | 3  | false
--| 29 | {C,"it's né","","odd lot","late fill","late fill"}         | C       | late fill | {6,9,10,14,15,16,18,20,22,29}                            | 9  | false
--| 30 | {C,"it's né","","odd lot","late fill","late fill"}         | C       | late fill | {3000,9,10,14,15,16,18,20,22,29,30}                      | 9  | false
--| 31 | {A,A,A,"",block,"late fill"}                               | A       | late fill | {3100,5,7,17,19,27,31}                                   | 5  | false
--| 32 | {C,"it's né","","odd lot","late fill","late fill"}         | C       | late fill | {3000,9,10,14,15,16,18,20,22,29,30,32}                   | 9  | false
--| 33 | {"it's né","","odd lot","late fill","late fill","odd lot"} | it's né | late fill | {3000,9,10,14,15,16,18,20,22,29,30,32,33}                | 9  | false
--| 34 | {B,B,B,B,B,"odd lot"}                                      | B       | block     | {1,3,4,8,24,25,26,34}                                    | 3  | false
--| 35 | {"it's né","","odd lot","late fill","late fill","odd lot"} | it's né | odd lot   | {3000,9,10,14,15,16,18,20,22,29,30,32,33,35}             | 9  | false
--| 36 | {B,B,B,B,B,"odd lot"}                                      | B       | odd lot   | {1,3,4,8,24,25,26,34,36}                                 | 3  | false
--| 37 | {A,A,A,"",block,"late fill"}                               | A       | late fill | {3100,5,7,17,19,27,31,37}                                | 5  | false
--| 38 | {A,A,A,A,"",block}                                         | A       | late fill | {3100,5,7,17,19,27,31,37,38}                             | 5  | false
--| 39 | {A,A,A,"",block,"odd lot"}                                 | A       | block     | {3100,5,7,17,19,27,31,37,38,39}                          | 5  | false
--| 40 | {"it's né","","odd lot","late fill","late fill","odd lot"} | it's né | odd lot   | {3000,9,10,14,15,16,18,20,22,29,30,32,33,35,40}          | 9  | false
--| 41 | {A,A,A,"",block,"odd lot"}                                 | A       | odd lot   | {3100,5,7,17,19,27,31,37,38,39}                          | 5  | false
--| 42 | {B,B,B,B,B,B}                                              | B       | odd lot   | {1,3,4,8,24,25,26,34,36}                                 | 3  | false
--| 43 | {A,A,A,A,"",block}                                         | A       | odd lot   | {3100,5,7,17,19,27,31,37,38,39,43}                       | 5  | false
--| 44 | {A,A,A,A,"",block}                                         | A       | block     | {3100,5,7,17,19,27,31,37,38,39,43,44}                    | 5  | false
--| 45 | {"it's né","","odd lot","late fill","late fill","odd lot"} | it's né | odd lot   | {3000,9,10,14,15,16,18,20,22,29,30,32,33,35,40,45}       | 9  | false
--| 46 | {"it's né","","odd lot","late fill","late fill","odd lot"} | it's né | odd lot   | {3000,9,10,14,15,16,18,20,22,29,30,32,33,35,40,45}       | 9  | false
--| 47 | {A,A,A,"",block,block}                                     | A       | block     | {3100,5,7,17,19,27,31,37,38,39,43,44,47}                 | 5  | false
--| 48 | {C,"it's né","","odd lot","late fill","late fill"}         | C       | odd lot   | {3000,9,10,14,15,16,18,20,22,29,30,32,33,35,40,45,48}    | 9  | false
--| 49 | {C,C,"it's né","","odd lot","late fill"}                   | C       | late fill | {3000,9,10,14,15,16,18,20,22,29,30,32,33,35,40,45,48,49} | 9  | false

select * from "Trees";
--| n  | a                                          | b               | c                                                  | e    | f
--| 1  | {"odd lot"}                                | {4}             | {}                                                 | 4    | NULL
--| 2  | {"","odd lot"}                             | {3}             | {}                                                 | 3    | NULL
--| 3  | {"",block,"odd lot"}                       | {4,8}           | {"odd lot"}                                        | 4    | 8
--| 4  | {"",block,"odd lot"}                       | {1,4,8}         | {"odd lot",block}                                  | 4    | 8
--| 5  | {"",block,"odd lot"}                       | {3}             | {""}                                               | 3    | NULL
--| 6  | {"",block,"odd lot"}                       | {1}             | {}                                                 | 1    | NULL
--| 7  | {"",block,"late fill","odd lot"}           | {2,3}           | {""}                                               | 3    | NULL
--| 8  | {"",block,"late fill","odd lot"}           | {1,4,5,8}       | {"","odd lot",block}                               | 5    | 5
--| 9  | {"",block,"late fill","odd lot"}           | {1,8}           | {block}                                            | 1    | 8
--| 10 | {"",block,"it's né","late fill","odd lot"} | {1,8}           | {block,"odd lot"}                                  | 1    | 8
--| 11 | {"",block,"it's né","late fill","odd lot"} | {2}             | {}                                                 | 2    | NULL
--| 12 | {}                                         | {1,4,5,8,9}     | {"","odd lot",block,block}                         | 5    | 5
--| 13 | {}                                         | {2}             | {""}                                               | 2    | NULL
--| 14 | {}                                         | {1,8}           | {block,"odd lot"}                                  | 1    | 8
--| 15 | {""}                                       | {8}             | {block,"odd lot"}                                  | NULL | 8
--| 16 | {"","odd lot"}                             | {8}             | {"odd lot"}                                        | NULL | 8
--| 17 | {"","it's né","odd lot"}                   | {2,3,4}         | {"late fill",""}                                   | 4    | NULL
--| 18 | {"","it's né","odd lot"}                   | {7,8}           | {"odd lot"}                                        | NULL | 7
--| 19 | {"",block,"it's né","odd lot"}             | {2,3,4,8}       | {"late fill","","it's né"}                         | 4    | 8
--| 20 | {"",block,"it's né","odd lot"}             | {7,8}           | {"","odd lot"}                                     | NULL | 7
--| 21 | {"",block,"it's né","odd lot"}             | {1,4,5,8,9}     | {"","odd lot",block,block,"it's né"}               | 5    | 5
--| 22 | {"",block,"it's né","late fill","odd lot"} | {1,7,8}         | {"","odd lot"}                                     | 1    | 7
--| 23 | {"",block,"it's né","late fill","odd lot"} | {1,4,5,8,9}     | {"","odd lot",block,block,"odd lot"}               | 5    | 5
--| 24 | {"",block,"it's né","late fill","odd lot"} | {1,4,5,7,8,9}   | {"","odd lot",block,block,block}                   | 5    | 5
--| 25 | {"",block,"it's né","late fill","odd lot"} | {1,4,5,7,9}     | {"","odd lot",block,"",block,block}                | 5    | 5
--| 26 | {"",block,"it's né","late fill","odd lot"} | {1,3,4,5,7,9}   | {"","odd lot",block,"",block}                      | 5    | 5
--| 27 | {"",block,"it's né","late fill","odd lot"} | {2,3,4,7,8}     | {"late fill","","it's né",block}                   | 4    | 7
--| 28 | {"",block,"it's né","late fill","odd lot"} | {1,3,4,5,7,9}   | {"","","odd lot",block,"",block}                   | 5    | 5
--| 29 | {"",block,"it's né","late fill","odd lot"} | {1,3,7,8}       | {"late fill","","odd lot"}                         | 3    | 7
--| 30 | {"",block,"it's né","late fill","odd lot"} | {1,3,7,8}       | {"late fill","late fill","","odd lot"}             | 3    | 7
--| 31 | {"",block,"it's né","late fill","odd lot"} | {2,3,4,7,8}     | {"late fill","","it's né","",block}                | 4    | 7
--| 32 | {"",block,"it's né","late fill","odd lot"} | {1,3,5,7,8}     | {"late fill","late fill","","odd lot"}             | 5    | 5
--| 33 | {"",block,"it's né","late fill","odd lot"} | {1,3,5,7,8}     | {"late fill","late fill","late fill","","odd lot"} | 5    | 5
--| 34 | {"",block,"it's né","late fill","odd lot"} | {1,3,4,5,7,9}   | {"","","odd lot",block,"",""}                      | 5    | 5
--| 35 | {"",block,"it's né","late fill","odd lot"} | {3,5,7,8}       | {"late fill","odd lot","late fill","","odd lot"}   | 5    | 5
--| 36 | {"",block,"it's né","late fill","odd lot"} | {1,3,4,5,6,7,9} | {"","","odd lot","it's né","",""}                  | 5    | 5
--| 37 | {"",block,"it's né","late fill","odd lot"} | {2,3,4,7,8}     | {"odd lot","","it's né","",block}                  | 4    | 7
--| 38 | {"",block,"it's né","late fill","odd lot"} | {2,3,4,6,7,8}   | {"odd lot","odd lot","it's né","",block}           | 4    | 6
--| 39 | {"",block,"it's né","late fill","odd lot"} | {2,3,4,6,7,8}   | {"odd lot","odd lot","it's né","","",block}        | 4    | 6
--| 40 | {"",block,"it's né","late fill","odd lot"} | {3,5,7,8}       | {"odd lot","late fill","","odd lot"}               | 5    | 5
--| 41 | {"",block,"it's né","late fill","odd lot"} | {2,3,4,6,7,8}   | {"odd lot","odd lot","it's né","","",block}        | 4    | 6
--| 42 | {"",block,"it's né","late fill","odd lot"} | {1,3,4,5,6,7,9} | {"","","odd lot","it's né","","",""}               | 5    | 5
--| 43 | {"",block,"it's né","late fill","odd lot"} | {2,3,4,6,7,8}   | {"odd lot","odd lot","it's né","","",block}        | 4    | 6
--| 44 | {"",block,"it's né","late fill","odd lot"} | {2,3,4,6,7,8}   | {"odd lot","odd lot","it's né","","","it's né"}    | 4    | 6
--| 45 | {"",block,"it's né","late fill","odd lot"} | {5,7,8}         | {"odd lot","late fill","","odd lot"}               | 5    | 5
--| 46 | {"",block,"it's né","late fill","odd lot"} | {5,7,8,9}       | {"late fill","","odd lot"}                         | 5    | 5
--| 47 | {"",block,"it's né","late fill","odd lot"} | {2,3,4,6,7,8}   | {"odd lot","odd lot","it's né","","","it's né"}    | 4    | 6
--| 48 | {"",block,"it's né","late fill","odd lot"} | {5,7,8,9}       | {"late fill","","odd lot",block}                   | 5    | 5
--| 49 | {"",block,"it's né","late fill","odd lot"} | {5,7,8,9}       | {"late fill","late fill","odd lot",block}          | 5    | 5

select at, query, stream, reason from freshet.rejected;
--| at                    | query      | stream | reason
--| 2020-01-01 00:00:02.4 | partition1 | Trades | null key
--| 2020-01-01 00:00:02.9 | partition1 | Trades | null key
