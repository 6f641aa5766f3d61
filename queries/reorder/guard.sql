-- One row stamped far ahead would make all later rows late. guard rejects it.
define stream S (ts long);
from S#reorder:guard(ts, 1 hour)#reorder:bounded(ts, 10 ms) insert into Out;

insert into S values (1000), (99999999999), (1020), (1040);
select reason, data from freshet.rejected;
--| reason    | data
--| time jump | {"ts":99999999999}

-- Three such rows in a row are a real jump, as after a weekend.
insert into S values (9000000), (9000100);
select count(*) as n from Out;
--| n
--| 2

insert into S values (9000200);
select * from Out;
--| ts
--| 1000
--| 1020
--| 1040
--| 9000000
--| 9000100

-- A flush confirms a jump too.
insert into S values (90000000);
flush;
select max(ts) as newest from Out;
--| newest
--| 90000000
