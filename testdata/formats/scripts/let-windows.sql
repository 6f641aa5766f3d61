-- Each window of let with the window functions, and with the stream functions.
{{range $name, $clause := pairs
  "Interval" "by sym every 2500 ms"
  "Aligned" "every 2 sec aligned '00:00:00.7' timeout 450 ms"
  "Zoned" "by flag every 1 day zone 'Europe/Berlin'"
  "Rows" "by sym every 4 rows"
  "Until" "by flag until prefix(sum(qty)) >= 25"
  "UntilTimeout" "by sym until qty == 9 timeout 900 ms"
  "Gap" "by sym gap 700 ms"}}
from Trades time sent
let total = sum(qty) over w, opens = window_start() over w, closes = window_end() over w, held = window_length() over w,
    began = window_start_time() over w, ended = window_end_time() over w, low = minimum(price) over w, high = maximum(note) over w,
    reversed = reverse(note) over w, sorted = sort(qty) over w, share = sum(qty - avg(qty)) over w
window w as ({{$clause}})
select n, tags, total, opens, closes, held, began, ended, low, high, reversed, sorted insert into {{$name}}Whole;
from Trades time sent
let back = previous(note, 2, 'none') over w, step = delta(qty) over w, place = row_number() over w, smooth = ema(price, 0.3) over w,
    folded = scan(1L, (acc * 3 + n) % 1000) over w, rising = match_pattern(ifThenElse(qty > 4, 'u', 'd'), 'u+d+u') over w,
    elapsed = window_elapsed() over w, pause = since_last_window() over w
window w as ({{$clause}})
select n, back, step, place, smooth, folded, rising, elapsed, pause insert into {{$name}}SoFar;
{{end}}
{{range $name, $clause := pairs "LastRows" "by sym last 4 rows" "LastTime" "by flag last 2 sec"}}
from Trades time sent
let total = sum(qty) over w, held = window_length() over w, began = window_start_time() over w, back = previous(tags) over w,
    place = row_number() over w, elapsed = window_elapsed() over w, sorted = sort(qty) over w, spread = max(qty - avg(qty)) over w
window w as ({{$clause}})
select n, total, held, began, back, place, elapsed, sorted, spread insert into {{$name}};
{{end}}
