-- A timeout closes a window whose input has gone quiet. In a partition each key has its own.
define stream S (ts long, sym string);
partition with (sym of S) begin
  from S#window.tumble(ts, 1 min) with (timeout = 5 sec) select sym, count() as n insert into Out;
end;

insert into S values (1, 'A'), (2, 'B');
advance clock by 4 sec;
insert into S values (3, 'A');
advance clock by 4 sec;
select * from Out;
--| sym | n
--| B   | 1

advance clock by 1 sec;
select * from Out;
--| sym | n
--| B   | 1
--| A   | 2
