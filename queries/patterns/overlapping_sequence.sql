-- Matches of a sequence overlap, keys do not interrupt each other, and a null compares with nothing.
define stream Ticks (sym string, n int, price double);

partition with (sym of Ticks) begin
  from every a=Ticks, b=Ticks[price > a.price], c=Ticks[price > b.price and price >= a.price * 2]
  select c.sym, a.n as first, c.n as last, c.price - a.price as rise
  insert into Rises;
end;

insert into Ticks values ('A', 1, 1), ('B', 2, 10), ('A', 3, 2), ('B', 4, 11), ('A', 5, 3);
insert into Ticks values ('B', 6, 12), ('A', 7, 4), ('A', 8, null), ('A', 9, 20), ('B', 10, 22), ('A', 11, 40);

select * from Rises;
--| sym | first | last | rise
--| A   | 1     | 5    | 2
--| A   | 3     | 7    | 2
--| B   | 4     | 10   | 11
