-- A named section is a table of the latest rows, for SQL and for lookup joins. @purge forgets idle keys.
define stream Rates (currency string, rate double);
define stream Payments (currency string, amount double);
@purge(idle.period = '1 hour') from Rates cross section Latest by currency;
from Payments as p lookup join Latest as r on p.currency == r.currency select amount * rate as dollars insert into Out;

insert into Rates values ('EUR', 1.5), ('GBP', 2);
insert into Payments values ('EUR', 10);
advance clock by 40 min;
insert into Rates values ('EUR', 1.25);
select * from Latest;
--| currency | rate
--| EUR      | 1.25
--| GBP      | 2

advance clock by 20 min;
insert into Payments values ('EUR', 10), ('GBP', 10);
select * from Out;
--| dollars
--| 15
--| 12.5
--| NULL
