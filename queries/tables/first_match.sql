-- "in" stops at its first match, wherever that is. A candidate whose test fails counts only if none matches.
define function tenth(n int) return int { [10, 20, 30][n] };
@Index('n') define table T (k string, n int);
define stream S (n int);
insert into T select 'a', 100 - i from generate_series(1, 100) i;
from S select n, (T.k == 'a' and T.n * 2 == n) in T as hashed, (T.n >= n and T.n % 99 == 0) in T as ranged insert into Found;
from S[(tenth(T.n) == n) in T] insert into Tenths;

insert into S values (0), (10), (198), (199);
select * from Found;
--| n   | hashed | ranged
--| 0   | true   | true
--| 10  | true   | true
--| 198 | true   | false
--| 199 | false  | false
select * from Tenths;
--| n
--| 10
select reason, data from freshet.rejected;
--| reason | data
--| failed | {"n":0}
--| failed | {"n":198}
--| failed | {"n":199}
