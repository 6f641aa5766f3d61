-- In every kind of query, a row whose expression fails is rejected and the others go on.
define function tenth(n int) return int { [10, 20, 30][n] };
define stream S (ts long, n int);

@info(name = 'filter') from S[tenth(n) > 0] select n insert into Out;
@info(name = 'select') from S select tenth(n) as n insert into Out;
@info(name = 'window') from S#window.length(1) select max(tenth(n)) as n insert into Out;
@info(name = 'tumble') from S#window.tumble(ts, 1) select max(tenth(n)) as n insert into Out;
@info(name = 'reorder') from S#reorder:bounded(ts + tenth(n), 0) select n insert into Out;
@info(name = 'section') from S cross section by ts trigger per row select max(tenth(n)) as n insert into Out;
@info(name = 'let') from S let t = tenth(n) select t as n insert into Out;
@info(name = 'join') from S as a lookup join S as b on a.ts == b.ts select tenth(b.n) as n insert into Out;
@info(name = 'pattern') from every a=S[tenth(n) > 0] select a.n insert into Out;

insert into S values (1, 0), (2, 7), (3, 2);
flush;
select name, rows_out, rejected from freshet.queries;
--| name    | rows_out | rejected
--| filter  | 2        | 1
--| select  | 2        | 1
--| window  | 2        | 1
--| tumble  | 2        | 1
--| reorder | 2        | 1
--| section | 2        | 1
--| let     | 2        | 1
--| join    | 2        | 1
--| pattern | 2        | 1

-- The detail is the same before and after a restart.
select distinct reason, detail from freshet.rejected;
--| reason | detail
--| failed | in tenth: index out of range: 7 (array length is 3)
