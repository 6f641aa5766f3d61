-- A window that holds rows keeps them when its size changes. A new length of tumble does not.
define stream S (ts long, n long);
@info(name = 'last') from S#window.length(4) select sum(n) as total insert into Lasts;
@info(name = 'recent') from S#window.time(1 hour) select n insert expired events into Gone;
@info(name = 'bars') from S#window.tumble(ts, 1 min) select sum(n) as total insert into Bars;
insert into S values (0, 1), (0, 2), (0, 4), (0, 8);

alter query last as from S#window.length(2) select sum(n) as total insert into Lasts;
alter query recent as from S#window.time(1 sec) select n insert expired events into Gone;
alter query bars as from S#window.tumble(ts, 2 min) select sum(n) as total insert into Bars;
--! reset

advance clock by 1 sec;
insert into S values (0, 16);
select total from Lasts offset 4;
--| total
--| 24

select count(*) as n from Gone;
--| n
--| 4

-- The retained rows rebuild a window, as long as they are all that it holds.
@retain(rows = 2) define stream Short (k string, n long);
@info(name = 'short') from Short#window.length(2) select sum(n) as total insert into Shorts;
@info(name = 'ever') from Short select sum(n) as total insert into Evers;
insert into Short values ('a', 1), ('a', 2), ('b', 4);
alter query short as @warmup from Short#window.length(2) select sum(n) as total group by k insert into Shorts;
alter query ever as @warmup from Short select sum(n) as total group by k insert into Evers;
--! no longer retains
