-- having may read a data structure, or the origin of a merged row, without selecting it.
define stream A (ts long, n int);
define stream B (ts long, n int);
insert into A values (1, 7), (3, 7), (5, 9);
insert into B values (2, 8), (4, 8);

from A let seen = hash_set('int', add(n)) select ts, n having size(seen) == 1;
--| ts | n
--| 1  | 7
--| 3  | 7

from A merge B time ts select count() as place having source_stream() == 'B';
--| place
--| 2
--| 4
