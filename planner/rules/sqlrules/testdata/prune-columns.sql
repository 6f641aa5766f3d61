select total from (select k, sum(v) as total, max(id) from s group by k) g;
select k from (select k, v + 1, rank() over (order by id) from a) r order by k limit 3;
select count(*) from (select k, v from s union all select k, v from a) u;
select n from s, lateral generate_series(1, k) as n;
with recursive r (n) as (select 1 union select n + 1 from r where n < 3) select n from r;
