select a.id from a, b, c where a.id = c.id and b.id = c.id;
select a.id from a, b, c where a.k = b.k and a.id = c.id and b.id = c.v;
