-- Ten of the "101 Formulaic Alphas" (Zura Kakushadze, 2016), under the paper's numbers.
-- Bars has one row for each symbol and day. The factors are meaningful from the twentieth day on.
define stream Bars (day date, sym string, open double, high double, low double, close double, volume double, vwap double);

define macro change(x, n) as x - previous(x, n);
define macro ts_mean(id, x, n) as avg(x) over (by id last n rows);

from Bars
let move = change(close, 1) over (by sym),
    least_move = min(move) over week,
    most_move = max(move) over week,
    alpha6 = -corr(open, volume) over (by sym last 10 rows min_periods 10),
    alpha9 = if(least_move > 0 or most_move < 0, move, -move),
    alpha12 = sign(change(volume, 1)) * -move over (by sym),
    alpha23 = if(ts_mean(sym, high, 20) < high, -change(high, 2), 0.0) over (by sym),
    alpha41 = sqrt(high * low) - vwap,
    alpha53 = -change(((close - low) - (high - close)) / (close - low), 9) over (by sym),
    alpha54 = -((low - close) * open ^ 5) / ((low - high) * close ^ 5),
    alpha101 = (close - open) / (high - low + 0.001),
    close_rank = rank_pct(close) over (by sym last 10 rows min_periods 10)
window week as (by sym last 5 rows min_periods 5)
select day, sym, open, close, close_rank, alpha6, alpha9, alpha12, alpha23, alpha41, alpha53, alpha54, alpha101
insert into AlongTime;

-- The paper's rank is across the symbols of one day. With fewer than 10,000 symbols, a day ends when the next begins.
from AlongTime cross section by sym time day trigger key count 10000
select day, sym,
       rank_pct(open / close - 1) as alpha33,
       -rank_pct(close_rank) * rank_pct(close / open) as alpha38
insert into AcrossSymbols;
