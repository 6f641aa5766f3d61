-- The sum of a decimal(p,s) is exact and may have more than p digits. Its avg is exact enough to round rightly.
-- Expected values: PostgreSQL 15.
create table Postings (account text, n int, amount decimal(16,2));
insert into Postings values ('clear', 1, 0.10), ('clear', 2, 0.20), ('clear', 3, -0.30),
  ('large', 1, 90071992547409.93), ('large', 2, 90071992547409.94), ('tie', 1, 1.00), ('tie', 2, 1.01);

select account, sum(amount)::text as total, round(avg(amount), 2)::text as mean, max(amount)::text as most
from Postings group by account order by account;
--| account | total              | mean              | most
--| clear   | 0.00               | 0.00              | 0.20
--| large   | 180143985094819.87 | 90071992547409.94 | 90071992547409.94
--| tie     | 2.01               | 1.01              | 1.01

select account from Postings group by account having sum(amount) = 0;
--| account
--| clear

select n, (sum(amount) over (order by n))::text as balance from Postings where account = 'clear' order by n;
--| n | balance
--| 1 | 0.10
--| 2 | 0.30
--| 3 | 0.00
