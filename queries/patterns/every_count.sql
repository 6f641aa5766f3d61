-- every around a count fires again for each later run.
define stream Logins (ip string, ok bool);
from every f=Logins[not ok]<3> select f[0].ip as earliest, f[last].ip as latest insert into Alerts;
insert into Logins select 'ip' || g, false from generate_series(1, 7) as g;
select * from Alerts;
--| earliest | latest
--| ip1      | ip3
--| ip4      | ip6

-- A count that may be empty repeats once it has taken a row.
define stream S (kind string, n int);
from every a=S[kind == 'a']<:2> -> b=S[kind == 'b'] within 1 min select a[0].n as a, b.n as b insert into Pairs;
insert into S values ('b', 1), ('a', 2), ('b', 3);
select * from Pairs;
--| a    | b
--| NULL | 1
--| 2    | 3
--| NULL | 3
