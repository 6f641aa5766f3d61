-- Decimals in a word and in a text, nanoseconds, bytes and char(n): as keys, as stored rows and in sums.
from Trades
select cast(sym as char(4)) as code, convert_to(sym, 'UTF8') as raw, cast(qty as decimal(18,4)) / 7 as share,
       cast(qty * 1.25 as decimal(10,2)) as amount, make_timestamp_ns(qty * 1001L) as fine
insert into Refined;

from Refined select code, sum(amount) as total, avg(amount) as mean, sum(share) as shares, max(fine) as latest
group by code insert into RefinedTotals;

from Refined#window.length(7) select raw, amount, sum(share) as shares, min(share) as least, first(fine) as earliest
group by raw, amount insert into RefinedRecent;
