-- A decimal works as a key, in windows, let, joins, arrays, functions and views. Expected values: by the rule.
define stream Fills (ts long, sym char(4), price decimal(18,4), qty long);
define stream Limits (ts long, price decimal(10,4), name string);
define stream Rounded (price decimal(6,2), plain double);
@PrimaryKey('price') define table Levels (price decimal(18,4), qty long);
define function half(x decimal(18,4)) return decimal(18,4) { x / 2 };

from Fills select price * 1.0d / 3 + sqrt(0) as price, price as plain insert into Rounded;
from Fills#window.tumble(ts, 1 sec)
select sym, first(price) as open, max(price) as high, round(sum(price * qty) / sum(qty), 6) as vwap, median(price) as middle
group by sym insert into Bars;
from Fills#window.length(2) select sum(price * qty) as value, round(avg(price), 5) as mean, min(price * qty) as least insert into Recent;
from Fills let total = prefix(sum(price)) over (by sym), step = price - previous(price), smooth = scan(price, acc * 0.9 + price * 0.1)
select total, step, round(smooth, 4) as smooth insert into Columns;
from Fills as f lookup join Limits as l on f.price == l.price select name insert into Named;
from Fills select price, qty update or insert into Levels on Levels.price == price;
partition with (price of Fills) begin from Fills select price, count() as n insert into ByPrice; end;
create materialized view Totals as select sym, sum(price) as total, max(price * qty) as most from Levels join Fills using (price, qty) group by sym;

insert into Limits values (0, 0.1, 'dime');
insert into Fills values (1, 'A ', 0.1, 3), (2, 'A', 0.2, 1), (3, 'A', 0.1, 5);
flush;

select price::text, plain from Rounded;
--| price | plain
--| 0.03  | 0.1
--| 0.07  | 0.2
--| 0.03  | 0.1

select sym, open::text, high::text, vwap::text, middle from Bars;
--| sym | open   | high   | vwap     | middle
--| A   | 0.1000 | 0.2000 | 0.111111 | 0.1

select value::text, mean::text, least::text from Recent;
--| value  | mean    | least
--| 0.3000 | 0.10000 | 0.3000
--| 0.5000 | 0.15000 | 0.2000
--| 0.7000 | 0.15000 | 0.2000

select total::text, step::text, smooth::text from Columns;
--| total  | step    | smooth
--| 0.1000 | NULL    | 0.1000
--| 0.3000 | 0.1000  | 0.1100
--| 0.4000 | -0.1000 | 0.1090

select count(name) as named, (select max(n) from ByPrice) as most, (select count(*) from Levels) as levels from Named;
--| named | most | levels
--| 2     | 2    | 2

select sym, total::text, most::text from Totals;
--| sym | total  | most
--| A   | 0.3000 | 0.5000

select half(price)::text as half, coalesce(nullif(price, 0.1), 0)::text as other, price in (0.2, 7) as listed,
       greatest(price, 0.15)::text as floored, to_char(price, 'FM0.00') as shown, array[price, 1]::text as pair,
       (sum(qty) over (order by price range 0.1 preceding)) as near
from Levels order by price;
--| half   | other  | listed | floored | shown | pair            | near
--| 0.0500 | 0.0000 | false  | 0.1500  | 0.10  | {0.1000,1.0000} | 5
--| 0.1000 | 0.2000 | true   | 0.2000  | 0.20  | {0.2000,1.0000} | 6

-- A comparison neither rounds nor overflows.
select 1e37::decimal(38,0) > 0.05 as above, -1e37::decimal(38,0) < 0.05::decimal(38,37) as below, 0.1::decimal(2,1) < '0.11' as quoted;
--| above | below | quoted
--| true  | true  | true

prepare over_price as select count(*) as n from Levels where price >= $1;
execute over_price(0.10001);
--| n
--| 1

-- An overflow rejects its row only, and a division by zero is null.
define stream Amounts (x decimal(38,0));
from Amounts select x * 10 as tenfold, x / (x - 1) as ratio insert into Tenfold;
insert into Amounts values (1e37), (1);
select tenfold::text, ratio from Tenfold;
--| tenfold | ratio
--| 10      | NULL

select reason from freshet.rejected;
--| reason
--| failed

select try_cast(1000, 'decimal(3,1)') as unfit, type_of(convert_type('1.25', 'decimal(3, 1)')) as type;
--| unfit | type
--| NULL  | decimal(3,1)

create table TooShort (x decimal(0,0));
--! from 1 to 38 digits

-- More digits than a decimal has give a double, with a warning.
create table TooLong (x decimal(39,0));
insert into TooLong values (0.5);
select x from TooLong;
--| x
--| 0.5
