-- Inside a partition each key has a join of its own, with its own order.
define stream L (ts long, sym string, n int);
define stream R (ts long, sym string, val double);
partition with (sym of L, sym of R) begin
  from L asof join R time ts select L.sym, n, val insert into Out;
end;

insert into R values (10, 'A', 1.0), (1, 'B', 2.0);
insert into L values (11, 'A', 1), (2, 'B', 2);
insert into R values (3, 'B', 3.0);
flush;
select * from Out;
--| sym | n | val
--| B   | 2 | 2
--| A   | 1 | 1
