select a.id from a, b where a.id = b.v and b.k = 1 and random() < 0.5;
select a.id from a left join b on a.id = b.v and a.k = 1 and b.k = 2 where a.v > 3 and b.v > 4;
select * from (select k, sum(v) as total from s group by k) g where k = 1 and total > 2;
select * from (select k, v, rank() over (partition by k order by v) from s) r where k = 1 and v = 2;
select * from (select k from s union all select v from a limit 5) u where k = 1;
select id, (select count(*) from s where s.k = a.k and s.v > 2) from a;
