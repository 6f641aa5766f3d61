-- An inner stream qualifies its columns as #Name.column.
define stream Trades (sym string, price double);
partition with (sym of Trades) begin
  from Trades select sym, max(price) as price insert into #Highs;
  from Trades join #Highs#window.length(1) on Trades.price < #Highs.price
  select Trades.sym, #Highs.price - Trades.price as below insert into Dips;
end;

insert into Trades values ('A', 10), ('B', 1), ('A', 7);
select * from Dips;
--| sym | below
--| A   | 3
