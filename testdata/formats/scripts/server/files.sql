{{define "file"}}
-- A query file beside a client's definitions. Its writes run once, and its definitions are known as unchanged.
{{template "streams"}}
define table Limits (most long);
insert into Limits values (5);
update Limits set most = most + 1;
@sink(type = 'log') define stream Large (n long);
from Trades[qty > 8] select n insert into Large;
from Trades join Limits on qty <= most select sum(qty) as a, sum(n) as b insert into Small;
{{end}}
{{define "before"}}
from Small select count() as seen insert into OfAClient;
@info(name = 'saved') @snapshot(dir = '.', every = 3) from Trades select sum(n) as total insert into Saved;
{{rounds 6}}
checkpoint;
{{rounds 2}}
{{rounds 3}}
drop query saved;
@info(name = 'saved') @snapshot(dir = '.', every = 3) from Trades select sum(n) as total insert into Saved;
{{rounds 1}}
-- Its directory is stored as a full path, which will not exist at the restart.
drop query saved;
{{end}}
