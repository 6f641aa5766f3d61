-- A body in expr can use the library, and a row that it fails on is rejected alone.
define stream Points (id int, x double, n int, tags object);
define function radius(x double, y double) return double { sqrt(x * x + y * y) };
define function is_one(n int) return bool { n == 1 };
define function names(tags object) return string[] { keys(tags ?? {}) };
define function cube_count(n int) return long { let r = 1..n; count(r, count(r, count(r, true) == n) == n) };

from Points select id, radius(x, 4) as r, is_one(n) as one, names(tags) as names insert into Out;

insert into Points values (1, 3.0, 1, '{"b": 1, "a": 2}'), (2, null, 2, null), (3, 0.0, null, null);

select * from Out;
--| id | r | one   | names
--| 1  | 5 | true  | {a,b}
--| 3  | 4 | false | {}

select reason, detail like '%in radius: %' as named from freshet.rejected;
--| reason | named
--| failed | true

select cube_count(20) as n;
--| n
--| 20

select cube_count(300);
--! more than 1000000 steps

select cube_count(2000000);
--! memory budget

define function wrong(x double) return double { "many" };
--! the body gives string

define function lucky(x double) return double { x * random() };
--! depends on more than the arguments

define function script[javascript] return string { return data[0] };
--! cannot be written in javascript
