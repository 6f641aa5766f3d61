-- A row stamped far back makes K huge. That is shown, and max.k caps it.
define stream S (ts long);
@info(name = 'free') from S#reorder:kslack(ts) insert into Free;
@info(name = 'capped') from S#reorder:kslack(ts, -1, 500) insert into Capped;
insert into S values (1000000), (5), (1000010);
select query, k from freshet.operators where k is not null;
--| query  | k
--| free   | 1000005
--| capped | 500

-- Without a guard, a run of late rows raises a warning that names the time that did it.
define stream T (ts long);
@info(name = 'unguarded') from T#reorder:kslack(ts, true) insert into Kept;
insert into T values (10), (777777);
insert into T select 20 + g from generate_series(1, 12) as g;
select rejected, warning like '%777777%' as named from freshet.operators where query = 'unguarded' and k is not null;
--| rejected | named
--| 12       | true
