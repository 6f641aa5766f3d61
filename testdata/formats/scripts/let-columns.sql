-- let without windows, with columns that wait for each other, and its other clauses.
from Trades
let back = previous(note, 3) over (by sym), step = delta(price, 2) over (by sym), place = row_number(), smooth = ema(price, 0.2) over (by sym, flag),
    trail = scan('', right(concat(acc, sym), 9)), rising = match_pattern(ifThenElse(flag, 'u', 'd'), '^(u|d)*ud+$') over (by sym)
select n, back, step, place, smooth, trail, rising insert into Unwindowed;
from Trades let total = sum(qty) over (by sym every 1700 ms) select n, total insert into ByClock;
from Trades time ts
let above = qty > mean, mean = avg(qty) over (by sym every 3 sec), run = count() over (by above every 5 rows), last_run = previous(run) over (by sym)
where n % 4 != 0 insert into Layered;
from Trades time ts between '2024-03-04 09:30:01' and '2024-03-04 09:30:09' let total = sum(qty) over (every 3 sec) select n, total insert into Bounded;
from Trades time ts since '2024-03-04 09:30:02' let total = prefix(sum(qty)) select n, total insert into Since;
@parallel(4 sec) from Trades time sent between '2024-03-04 09:30:00' and '2024-03-04 09:31:00'
let total = sum(qty) over (by sym every 2 sec), place = row_number() select n, total, place insert into Sliced;
@purge(idle.period = '800 ms') from Trades let total = sum(qty) over (by sym every 9 rows), place = row_number() over (by qty) select n, total, place insert into Purged;
@limit(waiting = 9) from Trades let total = sum(qty) over (by sym every 4 rows) select n, total insert into Limited;
define function remainder(x int) return int { 12 % x };
from Trades let ratio = sum(remainder(qty - 3)) over (every 7 rows) select n, ratio insert into Failing;
from Trades let place = row_number() over (by sym) select n, sym, place insert into Divided partition by sym;
from Trades select ts, n, note insert into Left;
from Quotes[lots > 5] select quoted as ts, venue insert into Right;
from Left merge Right time ts let origin = source_stream(), back = previous(venue) insert into Merged;
from Left merge Right time ts with (max_wait = 700 ms) select n, venue insert into MergedImpatiently;
partition with (sym of Trades) begin
  from Trades time ts let total = sum(qty) over (by flag every 3 sec), back = previous(n), held = count() over (last 3 rows) select n, total, back, held insert into BySym;
end;
