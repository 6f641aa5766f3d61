select a.id from a, b where (a.id = b.v and a.k = 1) or (b.k = 2 and b.v = a.id);
select a.id from a left join b on a.id = b.v or a.id = b.v and b.k = 2;
select a.id from a, b where (a.id = b.v and a.k = 1) or b.k = 2;
select a.id from a where (k <> 0 and 10 / k > 1) or (k > 2 and 10 / k > 1);
