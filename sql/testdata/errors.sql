selct 1;
--> syntax error at or near "selct": expected a statement
--> | selct 1;
--> | ^^^^^
--> hint: did you mean "select"?
select from where;
--> syntax error at or near "where": expected a table
--> | select from where;
--> |             ^^^^^
--> hint: if where is a name here, put it in double quotes
select a, from t;
--> syntax error at or near "from": expected an expression
--> | select a, from t;
--> |           ^^^^
select order, a from t;
--> syntax error at or near "order": expected an expression
--> | select order, a from t;
--> |        ^^^^^
--> hint: if order is a name here, put it in double quotes
select (1 + 2 from t;
--> syntax error at or near "from": expected "," or ")"
--> | select (1 + 2 from t;
--> |               ^^^^
select a from t where a == 1;
--> syntax error at or near "==": expected the end of the statement
--> | select a from t where a == 1;
--> |                         ^^
--> hint: in SQL, equality is =
select a from t order by a where b;
--> syntax error at or near "where"
--> | select a from t order by a where b;
--> |                            ^^^^^
--> hint: the order is: select, from, where, group by, having, window, order by, limit, offset
select a from t limit 1 union select 2;
--> a query with order by or limit needs parentheses before union, intersect or except
--> | select a from t limit 1 union select 2;
--> | ^^^^^^
select a from t join u;
--> syntax error at end of input: expected on or using
--> | select a from t join u;
--> |                       ^
select sum(a) over w2 from t window w1 as ();
--> window "w2" does not exist
--> | select sum(a) over w2 from t window w1 as ();
--> |                    ^^
--> hint: did you mean "w1"?
select sum(a) over (rows between current row and 1 preceding);
--> the window frame starts after it ends
--> | select sum(a) over (rows between current row and 1 preceding);
--> |                     ^^^^
select 1e999;
--> the number is out of range
--> | select 1e999;
--> |        ^^^^^
select 5abc;
--> syntax error at or near "abc": expected a space or an operator after the number
--> | select 5abc;
--> |         ^^^
select $0;
--> parameters run from $1 to $65535
--> | select $0;
--> |        ^^
select E'\xff';
--> invalid byte sequence for encoding "UTF8": 0xff
--> | select E'\xff';
--> |        ^^^^^^^
select "";
--> a quoted name cannot be empty
--> | select "";
--> |        ^^
insert into t values (1, 2), (3);
--> values lists must all be the same length: this one has 1, and the first has 2
--> | insert into t values (1, 2), (3);
--> |                              ^
create table t (a int primary key, b int primary key);
--> multiple primary keys for table "t" are not allowed
--> | create table t (a int primary key, b int primary key);
--> |                                          ^^^^^^^
--> hint: a key of several columns is written primary key (a, b)
create view v as select 1;
--> CreateView{Name:v Query:Select{Body:SelectCore{Items:[1]}}}
listen x;
--> the statement listen is not supported
--> | listen x;
--> | ^^^^^^
--> hint: follow a stream with subscribe
fetch backward 1 from c;
--> cursor can only scan forward
--> | fetch backward 1 from c;
--> |       ^^^^^^^^
advance clock by -1 sec;
--> this duration cannot be negative
--> | advance clock by -1 sec;
--> |                  ^
advance clock by 9999999999 years;
--> the duration is out of range
--> | advance clock by 9999999999 years;
--> |                  ^^^^^^^^^^
define steam S (a int);
--> syntax error at or near "steam": expected stream, table, window, trigger, function, aggregate, aggregation or macro
--> | define steam S (a int);
--> |        ^^^^^
--> hint: did you mean "stream"?
define stream S (a int b int);
--> syntax error at or near "b": expected "," or ")"
--> | define stream S (a int b int);
--> |                        ^
define stream S ("a" int);
--> syntax error at or near ""a"": expected a name
--> | define stream S ("a" int);
--> |                  ^^^
--> hint: in a streaming statement "x" is a string; a name with odd characters goes in backquotes
define stream S (a int)
from S insert into O;
--> syntax error at or near "from": expected the end of the statement
--> | from S insert into O;
--> | ^^^^
--> hint: if a new statement starts here, end the one before it with ;
from S selct a;
--> syntax error at or near "selct"
--> | from S selct a;
--> |        ^^^^^
--> hint: did you mean "select"?
from S select a b insert into O;
--> syntax error at or near "b"
--> | from S select a b insert into O;
--> |                 ^
--> hint: a name for a column or a stream needs as before it
from S select a, insert into O;
--> syntax error at or near "insert": expected an expression
--> | from S select a, insert into O;
--> |                  ^^^^^^
from S select a where b;
--> syntax error at or near "where"
--> | from S select a where b;
--> |                 ^^^^^
--> hint: the order is: from, cross section or let, where, select, group by, having, order by, limit, offset, output, insert into
from S[a && b] insert into O;
--> syntax error at or near "&&": expected "]"
--> | from S[a && b] insert into O;
--> |          ^^
--> hint: the logical operators are and, or and not
from A window join B on a == b select a;
--> syntax error at or near "select": expected between or since previous
--> | from A window join B on a == b select a;
--> |                                ^^^^^^
--> hint: a window join needs its window, as in: between -5 sec and 0 sec
from A asof join B with (ttl = 1, TTL = 2);
--> option "TTL" is given twice
--> | from A asof join B with (ttl = 1, TTL = 2);
--> |                                   ^^^
from S let x = sum(a) over (last 3 rows timeout 1 sec);
--> timeout applies only after every, until or gap
--> | from S let x = sum(a) over (last 3 rows timeout 1 sec);
--> |                                         ^^^^^^^
from a=A -> b=B, c=C;
--> arrows and commas cannot be mixed
--> | from a=A -> b=B, c=C;
--> |                ^
--> hint: a pattern has -> between all its stages, and a sequence has commas
from a=A -> not B;
--> not needs for and a duration, or and with a stage that happens
--> | from a=A -> not B;
--> |             ^^^
--> hint: write not B for 5 sec
from a=A<3:2>;
--> the most rows of a count must be at least 1, and at least its fewest
--> | from a=A<3:2>;
--> |         ^
-- A bad query does not let the next one out of the partition.
partition with (k of S) begin from S insert into O; form S; from S insert into P; end;
--> syntax error at or near "form": expected a query that starts with from
--> | partition with (k of S) begin from S insert into O; form S; from S insert into P; end;
--> |                                                     ^^^^
-- The statement after a partition without its end is still read.
partition with (k of S) begin from S insert into O;
--> syntax error at end of input: expected "end"
--> | partition with (k of S) begin from S insert into O;
--> |                                                   ^
--> hint: a partition holds only queries that start with from
flush;
--> Flush{}
select 'never closed;
--> unterminated string
--> | select 'never closed;
--> |        ^
--> hint: a quote inside a string is written twice, as in 'it''s'
