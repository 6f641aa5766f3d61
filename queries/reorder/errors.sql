define stream S (ts long, sym string, x double);
from S#reorder:kslak(ts) insert into Out;
--! did you mean "reorder:kslack"
from S#reorder:kslack(sym) insert into Out;
--! cannot be a time
from S#reorder:bounded(ts) insert into Out;
--! reorder:bounded(ts, k [, timeout])
from S#reorder:bounded(ts, -1 sec) insert into Out;
--! k cannot be negative
from S#reorder:bounded(ts, ts) insert into Out;
--! must be a constant
from S#reorder:akslack(ts, sym) insert into Out;
--! must be of type double
from S#reorder:akslack(ts, x, 14) insert into Out;
--! at least 15
from S#reorder:akslack(ts, x, 10000001) insert into Out;
--! at most 10000000
from S#reorder:akslack(ts, x, 20, -1, -1, false, 0.1) insert into Out;
--! must be given together
from S#reorder:guard(ts, 1 hour, 1000001) insert into Out;
--! from 1 to 1000000
select * from Out;
--! does not exist
