-- A query whose state passes its @limit is suspended, and the others go on.
define stream Pages (body string);
@info(name = 'hoard') @limit(state = '50 KiB')
from Pages#window.time(1 hour) select body insert expired events into Old;
@info(name = 'count') from Pages select count() as n insert into Counts;

insert into Pages values ('short');
select count(*) from freshet.queries where suspended is not null;
--| count
--| 0

insert into Pages select repeat('x', 1000) || g from generate_series(1, 70) g;
insert into Pages values ('missed');
select name, suspended like '%past its @limit of 50 KiB; its state was dropped' as named, missed_rows > 0 as missed,
  state_bytes < 50000 as freed
from freshet.queries;
--| name  | named | missed | freed
--| hoard | true  | true   | true
--| count | NULL  | false  | true
select max(n) from Counts;
--| max
--| 72

@limit(state = 'a lot') from Pages insert into Copies;
--! a size above zero
@limit(stat = '1 GiB') from Pages insert into Copies;
--! did you mean "state"
