delete from a where id = 7 and k > 0;
update a set k = 0 where v > 7;
delete from a where k = 7;
