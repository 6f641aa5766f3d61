-- Show lists what is defined, and explain shows how a query runs.
define stream Trades (sym string, price double);
define table Limits (sym string, most double);
@info(name = 'dear') from Trades[price > 100] select sym insert into Dear;
insert into Trades values ('A', 50), ('B', 150);

show streams;
--| name   | kind   | columns
--| Trades | stream | (sym string, price double)
--| Dear   | stream | (sym string)
show tables;
--| name   | kind  | columns
--| Limits | table | (sym string, most double)
show queries;
--| name | inputs | target | text
--| dear | Trades | Dear   | @info(name = 'dear') from Trades[price > 100] select sym insert into Dear
explain dear;
--| QUERY PLAN
--| query dear
--| '   1 read Trades'
--| '   2 filter price > 100'
--| '   3 project sym'
--| '   4 insert into Dear'
-- With analyze, each operator says what it has done.
explain analyze dear;
--| QUERY PLAN
--| query dear
--| '   1 read Trades'
--| '       rows in 2, out 2'
--| '   2 filter price > 100'
--| '       rows in 2, out 1'
--| '   3 project sym'
--| '       rows in 1, out 1'
--| '   4 insert into Dear'
--| '       rows in 1, out 1'
explain (format mermaid) dear;
--| QUERY PLAN
--| flowchart TD
--| '  subgraph q1["query dear"]'
--| '    n1["read Trades"]'
--| '    n2["filter price #62; 100"]'
--| '    n3["project sym"]'
--| '    n4["insert into Dear"]'
--| '  end'
--| '  n5(["Trades"])'
--| '  n5 --> n1'
--| '  n1 --> n2'
--| '  n2 --> n3'
--| '  n3 --> n4'
--| '  n6(["Dear"])'
--| '  n4 --> n6'
explain deer;
--! did you mean "dear"
